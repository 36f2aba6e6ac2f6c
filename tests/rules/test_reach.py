"""Each case is three or more examples, then a row to fill. A bar separates cells, an arrow the answer."""

import pytest

from wrangler.rules import learn
from wrangler.task import Example

CASES = {
    "name": "Ann Lee→Lee, A.; Tom Baker→Baker, T.; Rosa Diaz→Diaz, R.; Dr. Eva de la Cruz Jr.→de la Cruz, E.",
    "join": "Ann|Lee→ann.lee; Tom|Baker→tom.baker; Rosa|Diaz→rosa.diaz; Li|Wu→li.wu",
    "key": "a=1&id=x7&b=2→x7; id=k22&c=3→k22; z=0&y=4&id=m→m; q=9&id=abc&r=1→abc",
    "slug": "Café Olé→cafe-ole; Red Hot Pan→red-hot-pan; Über Uns→uber-uns; Año Más Nuevo→ano-mas-nuevo",
    "snake case": "firstName→first_name; dateOfBirth→date_of_birth; zipCode→zip_code; bigOldDog→big_old_dog",
    "script": "Иван Петров→ПЕТРОВ; Анна Орлова→ОРЛОВА; Олег Ким→КИМ; Яна Белых→БЕЛЫХ",
    "short forms": "1 Bay Street→1 Bay St; 4 Oak Avenue→4 Oak Ave; 9 Elm Road→9 Elm Rd; 7 Ash Lane→7 Ash Ln",
    "minutes": "1.5→1:30; 2.25→2:15; 10.75→10:45; 3.1→3:06",
    "pad": "ab→***ab; xyz→**xyz; q→****q; long→*long",
    "phone": "(212) 555 0187→212-555-0187; 415.555.0123→415-555-0123; 6175550144→617-555-0144; "
    "303/555 0111→303-555-0111",
    "dialling code": "(202) 555-0111→202-555-0111; +1 415 555 0185→415-555-0185; 6175550122→617-555-0122; "
    "1.303.867.5309→303-867-5309",
    "site": "https://example.com/x→example; http://shop.test.co.uk→test; www.demo.org/a→demo; "
    "https://x.y.sample.com.au/→sample",
    "mixed dates": "3 Mar 2021→2021-03-03; July 14, 1999→1999-07-14; 25/12/2020→2020-12-25; "
    "2 août 2011→2011-08-02",
    "weekday": "2024-02-29→Thursday; 2023-01-01→Sunday; 2020-06-15→Monday; 2025-10-31→Friday",
    "month end": "2024-02-10→2024-02-29; 2023-04-03→2023-04-30; 2020-12-15→2020-12-31; 2023-02-01→2023-02-28",
    "french": "2021-03-04→4 mars 2021; 2020-08-15→15 août 2020; 2019-01-22→22 janvier 2019; "
    "2022-02-07→7 février 2022",
    "days between": "2024-01-01|2024-03-01→60; 2023-05-10|2023-05-22→12; 2020-12-25|2021-01-30→36; "
    "2022-02-01|2022-03-01→28",
    "add hours": "09:15|3→12:15; 22:40|4→02:40; 01:05|10→11:05; 13:30|2→15:30",
    "time range": "09:17→09:15-09:30; 13:44→13:30-13:45; 22:03→22:00-22:15; 07:52→07:45-08:00",
    "round": "3.14159→3.14; 2.718→2.72; 10.5→10.50; 0.005→0.01",
    "range": "23→20-29; 47→40-49; 61→60-69; 8→0-9",
    "percent": "0.25→25%; 0.075→7.5%; 1.2→120%; 0.5→50%",
    "product": "3|2.50→7.50; 12|1.25→15.00; 7|0.99→6.93; 4|10.10→40.40",
    "compact": "1234→1.2K; 5670000→5.7M; 89100→89.1K; 2500000000→2.5B",
    "roman": "4→IV; 19→XIX; 2024→MMXXIV; 49→XLIX",
    "words": "21→twenty-one; 7→seven; 340→three hundred forty; 15→fifteen",
    "duration": "3725→1:02:05; 8130→2:15:30; 45296→12:34:56; 7260→2:01:00",
    "colour": "#ff8010→255, 128, 16; #1a2b3c→26, 43, 60; #00c864→0, 200, 100; #0a0b0c→10, 11, 12",
    "units": "2 km→2000 m; 150 cm→1.5 m; 3 km→3000 m; 250 mm→0.25 m",
    "temperature": "100→212; 37→98.6; -10→14; 25→77",
    "country": "France→FR; Germany→DE; Japan→JP; Austria→AT",
    "state": "TX→Texas; NY→New York; OR→Oregon; NM→New Mexico",
    "language": "de→German; ja→Japanese; pt→Portuguese; fi→Finnish",
    "branches": "ann@a.org→a.org; tom@bb.com→bb.com; 555-0101→none; 555-0177→none; 555-0123→none",
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_fills_the_last_row(case):
    pairs = [row.split("→") for row in case.split("; ")]
    *examples, wanted = [Example(tuple(cells.split("|")), output) for cells, output in pairs]
    rule = learn(examples, [wanted.input])
    assert rule.apply([wanted.input]).answers == [wanted.output], rule.words
