"""The words that drills are made from."""


def _list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


GIVEN = _list("""
    Ada, Bruno, Carmen, Dmitri, Elif, Farah, Gustavo, Hana, Ivan, Jorge, Keiko, Lars, Mei, Nadia, Omar,
    Priya, Quentin, Rosa, Sven, Tariq, Uma, Victor, Wanda, Xavier, Yusuf, Zoe, Alice, Ben, Chloe, Daniel,
    Emma, Frank, Grace, Henry, Irene, Jack, Karen, Leo, Maya, Noah, José, Renée, Søren, Anne-Marie, Li,
    Kwame, Siobhan, Mateo
""")
FAMILY = _list("""
    Abbott, Baptiste, Chen, Dubois, Eriksen, Fontaine, Gupta, Haddad, Ito, Jansen, Kowalski, Lindqvist,
    Moreno, Nakamura, Okafor, Petrov, Quinn, Rossi, Schmidt, Tanaka, Underwood, Vargas, Walsh, Young, Zhang,
    Brown, Clarke, Davies, Foster, Hughes, Kim, Lopez, Murphy, Nguyen, Patel, Reed, Silva, Turner, Muñoz,
    Müller
""")
ODD_FAMILY = _list("van der Berg, De La Rosa, O'Neill, McAllister, Lloyd-Price, von Arx, St. Clair, Di Marco")
COMPANIES = _list("""
    Northgate, Bluefin, Acorn Labs, Redwood Freight, Helix, Summit Foods, Orbital, Pine & Birch,
    Kestrel Media, Ironworks, Lumen Health, Tidewater, Maple Street Books, Quarry Hill, Vertex Tools
""")
WORDS = _list("""
    order, shipped, late, invoice, paid, return, window, garden, quick, report, annual, review, client,
    meeting, budget, draft, final, spring, market, river, stone, light, north, paper, table, signal,
    account, green, update, system, project, travel, summer, office, design, support, network, energy,
    kitchen, school, planning
""")
PRODUCTS = _list("""
    desk lamp, water bottle, rain jacket, office chair, backpack, phone case, yoga mat, coffee mug,
    running shoes, wool scarf, notebook, bath towel, dog collar, frying pan, bike helmet, picture frame
""")
COLOURS = _list("red, blue, green, black, white, grey, yellow, orange, purple, pink, brown, navy")
STREETS = _list(
    "Oak, Maple, Cedar, Harbor, Mill, Church, Lake View, Park, Sunset, King, 3rd, 42nd, Elm, Old Forge"
)
STREET_KINDS = {
    "St": "Street",
    "Ave": "Avenue",
    "Rd": "Road",
    "Blvd": "Boulevard",
    "Ln": "Lane",
    "Dr": "Drive",
}


def _table(text: str) -> list[list[str]]:
    return [row.split(":") for row in _list(text)]


US_CITIES = _table("""
    Denver:CO:Colorado, Austin:TX:Texas, San Diego:CA:California, Boston:MA:Massachusetts,
    Seattle:WA:Washington, Miami:FL:Florida, Chicago:IL:Illinois, Salt Lake City:UT:Utah,
    Atlanta:GA:Georgia, Detroit:MI:Michigan, Las Vegas:NV:Nevada, Buffalo:NY:New York, Tucson:AZ:Arizona,
    Omaha:NE:Nebraska, Nashville:TN:Tennessee, Boise:ID:Idaho, New Orleans:LA:Louisiana, Tulsa:OK:Oklahoma,
    Santa Fe:NM:New Mexico, Pittsburgh:PA:Pennsylvania, Milwaukee:WI:Wisconsin, Anchorage:AK:Alaska,
    Cleveland:OH:Ohio
""")
WORLD_CITIES = _table("""
    Lyon:France:Europe, Osaka:Japan:Asia, Porto:Portugal:Europe, Mombasa:Kenya:Africa,
    Cusco:Peru:South America, Calgary:Canada:North America, Perth:Australia:Oceania, Krakow:Poland:Europe,
    Busan:South Korea:Asia, Lagos:Nigeria:Africa, Medellin:Colombia:South America, Bergen:Norway:Europe,
    Pune:India:Asia, Izmir:Turkey:Asia, Monterrey:Mexico:North America, Durban:South Africa:Africa,
    Graz:Austria:Europe, Da Nang:Vietnam:Asia, Recife:Brazil:South America, Fez:Morocco:Africa,
    Dunedin:New Zealand:Oceania, Ghent:Belgium:Europe, Cebu:Philippines:Asia, Tampere:Finland:Europe
""")
ELEMENTS = _table("""
    Hydrogen:H:1, Helium:He:2, Carbon:C:6, Nitrogen:N:7, Oxygen:O:8, Sodium:Na:11, Silicon:Si:14,
    Sulfur:S:16, Potassium:K:19, Calcium:Ca:20, Iron:Fe:26, Nickel:Ni:28, Copper:Cu:29, Zinc:Zn:30,
    Silver:Ag:47, Tin:Sn:50, Iodine:I:53, Tungsten:W:74, Gold:Au:79, Mercury:Hg:80, Lead:Pb:82,
    Uranium:U:92, Cobalt:Co:27
""")
VERBS = _table("""
    go:went:going, buy:bought:buying, ship:shipped:shipping, pay:paid:paying, send:sent:sending,
    order:ordered:ordering, write:wrote:writing, call:called:calling, try:tried:trying, take:took:taking,
    sell:sold:selling, plan:planned:planning, move:moved:moving, teach:taught:teaching, open:opened:opening,
    build:built:building, carry:carried:carrying, leave:left:leaving, fix:fixed:fixing, run:ran:running
""")
NOUNS = _table("""
    box:boxes:caja:thing, city:cities:ciudad:place, child:children:niño:person, mouse:mice:ratón:animal,
    knife:knives:cuchillo:thing, apple:apples:manzana:food, dog:dogs:perro:animal, woman:women:mujer:person,
    tomato:tomatoes:tomate:food, beach:beaches:playa:place, sheep:sheep:oveja:animal,
    book:books:libro:thing, king:kings:rey:person, egg:eggs:huevo:food, church:churches:iglesia:place,
    wolf:wolves:lobo:animal, key:keys:llave:thing, cherry:cherries:cereza:food,
    school:schools:escuela:place, horse:horses:caballo:animal
""")
