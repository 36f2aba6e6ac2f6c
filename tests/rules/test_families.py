"""Each case is some examples, then `//`, then rows to fill. A bar separates cells, an arrow the answer."""

import pytest

from wrangler.rules import learn
from wrangler.rules.numbers.durations import EITHER_CLOCK, UNEVEN
from wrangler.rules.numbers.reading import BRACKETS
from wrangler.rules.numbers.units import SEVERAL, UNUSUAL
from wrangler.rules.tables.lookups import PLACEHOLDER
from wrangler.rules.text.addresses import EITHER_SENSE
from wrangler.rules.text.names import NO_PERSON
from wrangler.task import Example

TEXT = {
    "padded join": "6|37→06037; 48|201→48201; 1|3→01003; 36|61→36061 // 4|13→04013; 17|1→17001",
    "padded parts": "3-17→003/0017; 45-2→045/0002; 120-3300→120/3300 // 7-7→007/0007; 88-1234→088/1234",
    "filled cells": "1 Elm Rd||Ayr→1 Elm Rd, Ayr; 2 Oak St|Flat 3|Hull→2 Oak St, Flat 3, Hull; "
    "9 Bay Ln|Unit 1|→9 Bay Ln, Unit 1 // ||York→York; |Box 4|Bath→Box 4, Bath",
    "first filled": "a1|b1|c1→a1; |b2|c2→b2; ||c3→c3; x4||z4→x4 // |q|→q; ||w9→w9; k|l|m→k",
    "saints": "1 Bay St→1 Bay Street; 4 Oak Ave→4 Oak Avenue; 9 Elm Rd→9 Elm Road; 7 Ash Dr→7 Ash Drive // "
    "5 St Johns Rd→5 St Johns Road; 8 Dr King Ave→8 Dr King Avenue; 2 N 5th St→2 North 5th Street; "
    "3 King's Ct, St Louis→3 King's Court, St Louis; 4 E St→4 E Street; "
    "6 Fir Ln, Avon, CT→6 Fir Lane, Avon, CT",
    "surnames": "OWEN MARSH TAVISH→TAVISH; Isla W Holm, D.O.→Holm; carl w. londe→londe; "
    "PRATT, HUGO G→PRATT // "
    "DE LA FENN, MIRA→DE LA FENN; Edda De Witt→De Witt; Nora B Stone AIA→Stone; Kim Do→Do; Ivo Ash - DDS→Ash",
    "two surnames": "Ada Ruiz Conde→Ruiz Conde; Luis Daniel Soto Vega→Soto Vega; Juan B. Mora→Mora // "
    "Eva Gil→Gil; Ana T. Cruz Luna→Cruz Luna",
    "proper case": "HELEN BARROW→Helen Barrow; MARK TILSON→Mark Tilson; ANA RUIZ→Ana Ruiz // "
    "PETER MCALLISTER→Peter McAllister; ALAN FROST III→Alan Frost III; DEAN MACKEY→Dean Mackey",
    "legal form": "Acme Inc.→Acme; Red Fox, LLC→Red Fox; Big Old Mill→Big Old Mill; Bo Tea Ltd→Bo Tea // "
    "Nord Stahl GmbH→Nord Stahl; Zinc Works→Zinc Works",
    "article": "Tempest, The→The Tempest; Emma→Emma; Room, A→A Room // Big Sleep, The→The Big Sleep; Up→Up",
    "umlauts": "Köln→koeln; Düren→dueren; Bonn→bonn // Gießen→giessen; Jülich→juelich",
    "kana": "サクラ→さくら; ヤマダ→やまだ; カワ→かわ // ミドリ→みどり; トウキョウ→とうきょう",
    "prefecture": "東京都港区青葉1-2→東京都; 愛知県豊田市若松4→愛知県; 大阪府堺市桜台6→大阪府 // "
    "神奈川県横浜市旭2→神奈川県; 京都府京都市柳町5→京都府; 東京都府中市若葉3→東京都",
    "postcode": "1 Elm Rd, Leeds LS1 4AP, UK→LS1 4AP; M2 5BQ Manchester→M2 5BQ; "
    "Flat 2, Bath, BA11 1AA→BA11 1AA // "
    "9 High St, London, SW1A 2AA, England→SW1A 2AA; Hull HU1 2AB→HU1 2AB",
    "sorted cells": "Rye|Ayr→Ayr-Rye; Bath|Hull→Bath-Hull; York|Ely→Ely-York // Ware|Bude→Bude-Ware",
    "shortened": "The quick brown fox→The quick...; Hi→Hi; Lorem ipsum dolor→Lorem ips... // "
    "Absolutely huge→Absolutel...; Tiny→Tiny",
    "spelling": "realise→realize; assisted→assisted; sanitised→sanitized; specialises→specializes // "
    "stylised→stylized; synchronise→synchronize",
}
FIELDS = {
    "json": '{"id": 7, "to": {"city": "Ayr"}}→Ayr; '
    '{"to": {"zip": 1, "city": "Los Gatos"}, "id": 2}→Los Gatos; '
    '{"id": 9}→ // {"from": {"city": "Rye"}, "to": {"city": "Li\\u00e8ge"}}→Liège; {"city": "Rye"}→',
    "list of records": "[{'id': 1, 'name': 'Drama'}, {'id': 2, 'name': 'War'}]→Drama, War; "
    "[{'id': 5, 'name': 'Film Noir'}]→Film Noir; []→ // "
    "[{'id': 3, 'name': \"Kid's\"}, {'id': 4, 'name': 'A'}, {'id': 6, 'name': 'B'}]→Kid's, A, B",
    "pairs": "size: L|a→L; colour: red, size: XL, fit: slim|b→XL; fit: wide|c→ // "
    "shoe size: 9, size: One size|d→One size; size: S, colour: tan|e→S",
    "query": "/s?q=red+hat&p=1→red hat; /s?p=2&q=caf%C3%A9→café; /s?q=mug→mug // /s?faq=1&q=a%26b→a&b",
    "state numbers": "Texas→48; Ohio→39; Alaska→02 // Wyoming→56; District of Columbia→11; Iowa→19",
    "census region": "TX→South; OH→Midwest; WA→West // VT→Northeast; DE→South",
    "zip code": "10001→New York; 60601→Chicago; 94103→San Francisco // 02108→Boston; 98101-1234→Seattle",
    "provinces": "PD→Padova; LO→Lodi; VR→Verona // MN→Mantova; BS→Brescia",
    "namibia": "FR→France; DE→Germany; JP→Japan // NA→Namibia; NO→Norway",
}
NUMBERS = {
    "signs": "8,215.36→8215.36; 1,907.12→1907.12; 455.81→455.81 // 3,372.49-→-3372.49; (1,250.75)→-1250.75",
    "credit": "1,200.50 CR→-1200.50; 75.25 DR→75.25; 9.99 CR→-9.99 // 3,000.10 CR→-3000.10; 14.05→14.05",
    "scales": "€200Th.→0.2; €5.68m→5.68; €15.00m→15; €975k→0.975 // €85.50m→85.5; €1.2bn→1200",
    "lakhs": "5 Lakh→500000; 1.2 Crore→12000000; 75 Lacs→7500000 // 3 Cr→30000000; 9,500→9500",
    "millilitres": "250 ml→0.25; 2 L→2; 33 cl→0.33 // 330 ML→0.33; 5 CL→0.05; 6 x 330 ml→1.98; .5L→0.5",
    "measure in text": "Oats 1.5kg bag→1500; Tea 250 g→250; Salt, 2 KG→2000 // Rice 5 kilos→5000; "
    "80gr jar→80",
    "bytes": "2 GB→2048; 512 MB→512; 1 TB→1048576 // 16 gb→16384; 512 KB→0.5",
    "feet": "3'-6\"→42; 5'-2 1/2\"→62.5; 10'-0\"→120 // 8'→96; 11 1/2\"→11.5; 5'11→71; 6 ft 2 in→74",
    "height": "6-2→74; 5-11→71; 7-0→84; 6-8→80 // 5-9→69; 6-10→82",
    "height in metres": "6-2→1.88; 5-11→1.80; 7-0→2.13; 6-8→2.03; 5-5→1.65 // 5-9→1.75; 6-10→2.08",
    "durations": "1h 30m→5400; 45m→2700; 20s→20; 3m 5s→185 // 500ms→0.5; 2 days→172800; PT1H2M→3720; "
    "1h30→5400",
    "months": "2 years 6 months→30; 1 year→12; 5 months→5 // 3 yrs 1 mo→37; 2y 6m→30",
    "days": "2 years→730; 3 weeks→21; 4 months→120; 5 days→5 // 1 year→365; 11 months→330",
    "hemisphere": "40.71 N→40.71; 33.87 S→-33.87; 74.01 W→-74.01 // 2.35 E→2.35; 12.05 S→-12.05",
    "coordinates": "40°30′N 79°15′W→-79.25; 10°45′S 20°30′E→20.5; 5°6′N 100°12′E→100.2 // 1°0′S 3°45′W→-3.75",
    "compass": "40.71→40.71°N; -33.87→33.87°S; -1.5→1.5°S; 8.25→8.25°N // -12.05→12.05°S; 60.1→60.1°N",
    "discount": "57990|69900→17%; 1098|1699→35%; 6249|7099→11%; 999|2499→60% // 1080|1099→1%; 50|200→75%",
    "share": "30|70→30.0%; 1|2→33.3%; 45|5→90.0%; 7|9→43.8% // 1|7→12.5%; 20|0→100.0%",
    "share of three": "2|3|5→0.2; 10|5|5→0.5; 3|8|1→0.25; 6|1|1→0.75 // 1|4|5→0.1; 8|1|1→0.8",
    "ratio to a sum": "9|1|2→3; 10|3|1→2.5; 7|5|9→0.5; 24|2|4→4 // 12|5|5→1.2; 30|1|4→6",
    "sum with gaps": "1|20|300|4000|5→4326; 7||1,100|2|→1109; |3|4|5|60→72 // ||||9→9; 2,000|1|1|1|1→2004",
    "some columns": "10|20|5|7|1→24; 300|41|17|9|2→326; 8|8|1|50|30→45; 70|6|11|3|9→74 // 100|1|2|3|4→103",
    "points": "10|4|2→34; 7|7|5→28; 0|3|9→3; 21|6|1→69; 5|0|8→15 // 12|12|3→48; 1|1|1→4",
    "distance": "51.5|-0.13|48.86|2.35→343; 40.71|-74.01|34.05|-118.24→3935; 0|0|0|1→111 // 0|10|0|20→1112",
    "reciprocal": "20→11.76; 35→6.72; 48→4.90; 12→19.60 // 25→9.41; 30→7.84",
    "fifteen digits": "1|3→0.333333333333333; 200|7→28.5714285714286; 5|2→2.5 // 1000|3→333.333333333333",
    "plus sign": "10|12→+2; 30|21→-9; 5|50→+45 // 7|8→+1; 9|3→-6",
    "brackets": "-1234.5→(1,234.50); 20→20.00; -7→(7.00); 5000→5,000.00 // -98765→(98,765.00); 3.5→3.50",
    "indian groups": "1234567→12,34,567; 500→500; 250000→2,50,000 // 98765432→9,87,65,432; 1500→1,500",
    "to feet": "180→5'11; 170→5'7; 193→6'4; 155→5'1 // 188→6'2; 183→6'0",
    "running time": "135→2h 15m; 45→45m; 120→2h; 61→1h 1m // 119→1h 59m; 180→3h; 7→7m",
    "compass point": "0→N; 92→E; 225→SW; 44→NE; 310→NW // 135→SE; 268→W; 355→N",
    "cap": "130→100; 45→45; 287→100; 99→99; 7→7 // 150→100; 62→62",
    "excess": "10|3→7; 2|9→0; 9|1→8; 4|6→0; 20|5→15 // 1|5→0; 9|4→5",
    "lead": "10|30|5→20; 50|3|9→41; 1|2|7→5; 4|40|9→31 // 3|2|99→96",
    "luhn": "7992739871→79927398713; 12345→123455; 87654321→876543216; 79927→799270 // 555555→5555552",
    "isbn": "0306406152→9780306406157; 0140449132→9780140449136; 080442957X→9780804429573 // "
    "0451524934→9780451524935",
}
CHOICES = {
    "result": "2|1→Win; 0|3→Loss; 1|1→Draw; 4|0→Win; 1|2→Loss; 0|0→Draw // 10|9→Win; 3|3→Draw; 2|7→Loss",
    "score": "2-1→H; 0-3→A; 1-1→D; 4-0→H; 1-2→A; 0-0→D // 10-9→H; 3-3→D; 2-7→A",
    "winner": "Ayr|Rye|2|1→Ayr; Hull|Bath|0|3→Bath; York|Ely|4|2→York; Rye|Hull|1|5→Hull // "
    "Deal|Old Town|0|1→Old Town; Looe|Ayr|10|9→Looe",
    "picked by code": "Ayr|Rye|H→Ayr; Hull|Bath|A→Bath; York|Ely|H→York; Rye|Hull|A→Hull; Ely|Ayr|D→ // "
    "Deal|Old Town|A→Old Town; Looe|Ayr|D→",
    "largest": "10|30|5→Red; 50|3|9→Blue; 1|2|7→Gold; 4|40|9→Red; 9|8|1→Blue; 6|5|8→Gold // "
    "3|2|99→Gold; 7|70|1→Red",
    "same": "Ayr|Ayr→Yes; Ayr|Rye→No; Hull|Hull→Yes; Ely|Bath→No // York|York→Yes; Deal|Looe→No",
    "late": "2021-03-01|2021-03-04→Late; 2021-05-09|2021-05-02→Early; 2020-12-30|2021-01-02→Late; "
    "2022-02-01|2022-01-30→Early // 2023-06-30|2023-07-01→Late; 2023-01-01|2022-12-31→Early",
    "uneven ranges": "12→Under 18; 20→18-24; 40→25-44; 70→65+; 50→45-64 // 17→Under 18; 18→18-24; "
    "64→45-64; 65→65+",
}
DATES = {
    "financial year": "2019-01-15→2018/19; 2019-04-02→2019/20; 2021-03-30→2020/21; 2015-11-05→2015/16 // "
    "2000-02-01→1999/00; 2023-07-01→2023/24",
    "school year": "4/20/1999→1998-1999; 8/22/2017→2017-2018; 7/13/2005→2004-2005; 12/1/2010→2010-2011 // "
    "9/3/2020→2020-2021; 1/15/2021→2020-2021",
    "financial quarter": "2019-10-15→FY20 Q1; 2019-09-02→FY19 Q4; 2021-03-30→FY21 Q2; 2015-05-05→FY15 Q3 // "
    "2022-12-31→FY23 Q1; 2023-07-01→FY23 Q4",
    "age on a day": "1990-06-29→30; 1985-07-02→34; 2001-01-10→19; 1950-12-25→69 // 1970-03-03→50; "
    "1999-09-09→20",
    "days since": "2020-03-15→4; 2020-04-01→21; 2021-03-11→365 // 2020-03-11→0; 2020-05-01→51",
    "years between": "1900-01-01|1950-07-02→50.50; 1980-05-05|2000-08-05→20.25; "
    "2001-01-01|2002-02-06→1.10 // "
    "1990-01-01|2000-10-01→10.75",
    "season": "2020-01-15→Winter; 2019-04-02→Spring; 2021-07-30→Summer // 2018-12-01→Winter; "
    "2022-05-31→Spring",
    "weekend": "2024-03-02→True; 2024-03-04→False; 2023-01-01→True; 2022-06-15→False // "
    "2025-10-31→False; 2025-11-01→True",
    "days from 1960": "21915→2020-01-01; 366→1961-01-01; 20000→2014-10-04 // 0→1960-01-01; 22281→2021-01-01",
    "windows ticks": "132223968000000000→2020-01-02; 125937504000000000→2000-01-31 // "
    "116445600000000000→1970-01-02",
    "julian day": "2451545→2000-01-01; 2459000→2020-05-30; 2440588→1970-01-01 // 2460000→2023-02-24",
    "day of the year": "2020060→2020-02-29; 2019365→2019-12-31; 2021001→2021-01-01 // 2022032→2022-02-01",
    "week": "2020-W01→2019-12-30; 2021-W10→2021-03-08; 2019-W52→2019-12-23 // 2024-W05→2024-01-29",
    "quarter's end": "Q1 2020→2020-03-31; Q3 2019→2019-09-30; Q4 2021→2021-12-31 // Q2 2022→2022-06-30",
    "year and month": "202003→March 2020; 199912→December 1999; 201101→January 2011 // 201011→November 2010",
    "month and year": "Aug-62→1962-08; Mar-41→1941-03; Oct-74→1974-10 // Nov-50→1950-11; Sep-75→1975-09",
    "small year": "Aug-62→1962-08; Apr-05→2005-04; Oct-74→1974-10 // Jun-08→2008-06; Sep-75→1975-09",
    "parts in cells": "3|14|2020→Saturday; 12|25|2019→Wednesday; 7|4|2021→Sunday // 1|2|2023→Monday",
    "parts and time": "2013|1|25|517→2013-01-25 05:17; 2013|11|3|2359→2013-11-03 23:59; "
    "2014|6|30|45→2014-06-30 00:45 // 2015|2|8|1200→2015-02-08 12:00; 2015|12|1|5→2015-12-01 00:05",
    "time between": "2020-01-01 10:00:00|2020-01-01 11:30:15→1:30:15; "
    "2020-06-01 23:10:20|2020-06-02 01:05:45→1:55:25 // 2021-01-01 08:50:00|2021-01-02 11:07:09→26:17:09",
    "end of a range": "Jan 3 - Jan 9, 2020→2020-01-09; Mar 28 - Apr 2, 2019→2019-04-02; "
    "Dec 21-25, 2021→2021-12-25 // Jun 30 - Jul 4, 2018→2018-07-04; May 1-3, 2017→2017-05-03",
    "era": "令和2年3月12日→2020-03-12; 昭和55年7月14日→1980-07-14 // 平成元年1月31日→1989-01-31",
    "chinese month": "04/03/2019→2019-03-04; 17/06/2018→2018-06-17; 2020/11/02→2020-11-02 // "
    "12-六月-2015→2015-06-12",
}
CASES = TEXT | FIELDS | NUMBERS | CHOICES | DATES


def fitted(case):
    examples, rows = (
        [
            Example(tuple(cells.split("|")), output)
            for cells, output in (r.split("→") for r in half.split("; "))
        ]
        for half in case.split(" // ")
    )
    return learn(examples, [row.input for row in rows]), rows


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_fills_every_row(case):
    rule, rows = fitted(case)
    assert rule.apply([row.input for row in rows]).answers == [row.output for row in rows], rule.words


RIVALS = {
    "round or cut": ("12.31→12; 7.08→7; 145.42→145; 63.2→63", "878.93", {"878", "879"}),
    "30 days or a month": (
        "2023-04-04→2023-05-04; 2023-04-19→2023-05-19; 2023-06-28→2023-07-28",
        "2023-01-03",
        {"2023-02-02", "2023-02-03"},
    ),
    "last word or all after the mark": (
        "Ghana vs Mexico→Mexico; South Korea vs Peru→Peru; Norway vs Brazil→Brazil",
        "Japan vs Costa Rica",
        {"Rica", "Costa Rica"},
    ),
    "padded or not": ("12|345→12345; 48|201→48201; 36|105→36105", "16|37", {"1637", "16037"}),
    "first or last number": ("Box 4|10→2.5; Tin 8|6→0.75; Bag 5|20→4", "A2 pack 10|30", {"15", "3"}),
    "hemisphere": ("40.71 N→40.71; 51.5 N→51.5; 35.67 N→35.67", "33.87 S", {"33.87", "-33.87"}),
}


@pytest.mark.parametrize(("examples", "row", "answers"), RIVALS.values(), ids=RIVALS)
def test_plain_rivals_are_both_kept(examples, row, answers):
    rule, (wanted,) = fitted(f"{examples} // {row}→")
    assert {*rule.apply([wanted.input]).answers, *rule.rivals(wanted.input)} >= answers


DOUBTS = {
    "no person": (
        "Ann B. Lee→Lee; Dr. Tom Baker→Baker; Rosa Diaz Jr.→Diaz",
        "Galt Police Department",
        NO_PERSON,
    ),
    "saint": (
        "1 Bay St→1 Bay Street; 4 Oak Ave→4 Oak Avenue; 9 Elm Rd→9 Elm Road",
        "9 Mill St Ives",
        EITHER_SENSE,
    ),
    "months": ("1h 30m→5400; 45m→2700; 20s→20; 1d→86400", "3 months", UNEVEN),
    "clock": ("1h 30m→5400; 45m→2700; 20s→20", "1:30", EITHER_CLOCK),
    "ton": ("2 kg→2000; 150 g→150; 1 t→1000000; 1 lb→453.59237", "3 tons", UNUSUAL),
    "range": ("2 kg→2000; 150 g→150; 1 t→1000000", "5-10 kg", SEVERAL),
    "brackets": ("12→24; 7→14; 1500→3000", "(2004)", BRACKETS),
    "not available": ("France→FRA; Germany→DEU; Japan→JPN", "NA", PLACEHOLDER),
}


@pytest.mark.parametrize(("examples", "row", "reason"), DOUBTS.values(), ids=DOUBTS)
def test_a_reader_reports_its_doubt(examples, row, reason):
    plain = examples.split("; ")[0]
    rule, rows = fitted(f"{examples} // {row}→; {plain}")
    doubts = rule.apply([row.input for row in rows]).doubts
    assert [reason in str(doubt) or repr(reason) in str(doubt) for doubt in doubts] == [True, False]


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("Galt Police Department, CA→CA; Elko Police Department, NV→NV // Ely Police, UT→UT", "last"),
        ("Red Mug→Mug; Blue Tea Pot→Pot; Old Lamp→Lamp // Big Jar→Jar", "the last word"),
        ("Ulm, Germany→Germany; Lyon, France→France; Graz, Austria→Austria // Pisa, Italy→Italy", "comma"),
    ],
)
def test_what_is_no_name_is_not_called_one(case, words):
    rule, _ = fitted(case)
    assert words in rule.words
    assert "last name" not in rule.words and "first name" not in rule.words


def test_cents_keep_their_zeros_without_doubt():
    rule, rows = fitted("$1,212.31→1212.31; $7,007.08→7007.08; $9,145.42→9145.42 // $5,000.00→5000.00")
    guesses = rule.apply([rows[0].input])
    assert (guesses.answers, bool(guesses.doubts[0])) == (["5000.00"], False)


def test_a_cell_that_is_no_unit_gets_no_answer():
    rule, _ = fitted(NUMBERS["measure in text"])
    assert rule.apply([("2 x½",), ("5 ²",), ("3 ½½",)]).answers == [None] * 3
