"""Drills on dates and times."""

from collections.abc import Callable
from datetime import datetime, timedelta
from random import Random

from wrangler.training.drills.family import Family, Pair, Pattern, mix, one_of
from wrangler.training.drills.vocabulary import WORDS

_DATES = [
    "{0:%Y-%m-%d}",
    "{0:%d.%m.%Y}",
    "{0.month}/{0.day}/{0.year}",
    "{0:%b} {0.day}, {0.year}",
    "{0:%Y%m%d}",
]
_DATES += ["{0.day} {0:%B %Y}", "{0:%d-%b-%y}", "{0:%a %d %b %Y}", "{0:%B} {1}, {0.year}", "{0:%Y/%m/%d}"]
_TIMES = ["{0:%H:%M}", "{0:%H:%M:%S}", "{2}:{0:%M %p}", "{0:%I:%M%p}", "{0:%Hh%M}", "{0.hour}:{0:%M}"]
_ZONES = {"UTC": 0, "Z": 0, "EST": -300, "PST": -480, "CET": 60, "JST": 540, "+05:30": 330, "-0300": -180}


def _ordinal(number: int) -> str:
    return f"{number}{'th' if number // 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _show(form: str, moment: datetime) -> str:
    return form.format(moment, _ordinal(moment.day), moment.hour % 12 or 12)


def _moments(rng: Random) -> Callable[[], datetime]:
    years = rng.choice([1, 5, 40])
    return lambda: datetime(2026, 1, 1) - timedelta(minutes=rng.randrange(years * 525_600))


def _shown(rng: Random, forms: list[str]) -> Callable[[datetime], str]:
    form = mix(rng, forms)
    return lambda moment: _show(form(), moment)


def date_format(rng: Random) -> Pattern:
    form = rng.choice(_DATES)
    pattern = one_of(rng, _moments(rng), _shown(rng, _DATES), date=lambda day: _show(form, day))
    return pattern._replace(instruction=f"Write the date like {_show(form, datetime(2001, 12, 31))}.")


def date_part(rng: Random) -> Pattern:
    return one_of(
        rng,
        _moments(rng),
        _shown(rng, _DATES),
        year=lambda day: day.year,
        month_name=lambda day: f"{day:%B}",
        month_number=lambda day: day.month,
        day_as_an_ordinal=lambda day: _ordinal(day.day),
        month_and_year=lambda day: f"{day:%b %Y}",
    )


def date_fact(rng: Random) -> Pattern:
    return one_of(
        rng,
        _moments(rng),
        _shown(rng, _DATES),
        weekday=lambda day: f"{day:%A}",
        quarter_and_year=lambda day: f"Q{(day.month + 2) // 3} {day.year}",
        week_number=lambda day: f"W{day.isocalendar().week}",
        day_of_the_year=lambda day: day.timetuple().tm_yday,
        decade=lambda day: f"{day.year // 10}0s",
        season=lambda day: ["winter", "spring", "summer", "autumn"][day.month % 12 // 3],
        fiscal_year_that_starts_in_April=lambda day: f"FY{day.year + (day.month > 3)}",
    )


def date_shift(rng: Random) -> Pattern:
    form, days = rng.choice(_DATES), rng.choice([1, 7, 14, 30, 90])
    asks = {f"date_{days}_days_later": lambda day: _show(form, day + timedelta(days))}
    return one_of(rng, _moments(rng), lambda day: _show(form, day), **asks)


def days_between(rng: Random) -> Pattern:
    moment, show = _moments(rng), _shown(rng, _DATES)

    def row() -> Pair:
        start, days = moment(), rng.randrange(1, 60)
        return (show(start), show(start + timedelta(days))), str(days)

    return Pattern("Count the days between the dates.", row)


def date_in_text(rng: Random) -> Pattern:
    show, frame = (
        _shown(rng, _DATES),
        mix(rng, ["{0} {1} on {2}", "{2}: {0} {1}", "{0} ({2}) {1}", "{0} due {2}, {1}"]),
    )
    return one_of(
        rng,
        _moments(rng),
        lambda day: frame().format(*rng.sample(WORDS, 2), show(day)),
        ISO_date=lambda day: f"{day:%Y-%m-%d}",
        year=lambda day: day.year,
    )


def foreign_date(rng: Random) -> Pattern:
    from babel.dates import format_date

    language = mix(rng, ["de", "fr", "es", "it", "nl", "pt", "sv", "pl"])
    return one_of(
        rng,
        _moments(rng),
        lambda day: format_date(day, "long", language()),
        ISO_date=lambda day: f"{day:%Y-%m-%d}",
        month_in_English=lambda day: f"{day:%B}",
    )


def time_format(rng: Random) -> Pattern:
    form = rng.choice(_TIMES)
    pattern = one_of(rng, _moments(rng), _shown(rng, _TIMES), time=lambda time: _show(form, time))
    return pattern._replace(instruction=f"Write the time like {_show(form, datetime(2001, 1, 1, 15, 45))}.")


def time_fact(rng: Random) -> Pattern:
    return one_of(
        rng,
        _moments(rng),
        _shown(rng, _TIMES),
        hour_of_24=lambda time: time.hour,
        minutes=lambda time: f"{time:%M}",
        minutes_since_midnight=lambda time: time.hour * 60 + time.minute,
        time_rounded_down_to_a_quarter_hour=lambda time: f"{time:%H}:{time.minute // 15 * 15:02}",
        hour_long_slot=lambda time: f"{time:%H}:00-{time + timedelta(hours=1):%H}:00",
        part_of_the_day=lambda time: ["night", "morning", "afternoon", "evening"][time.hour // 6],
        time_90_minutes_later=lambda time: f"{time + timedelta(minutes=90):%H:%M}",
    )


def time_zone(rng: Random) -> Pattern:
    moment, date, time, zone = (
        _moments(rng),
        _shown(rng, _DATES),
        _shown(rng, _TIMES[:3]),
        mix(rng, list(_ZONES)),
    )

    def row() -> Pair:
        utc, name = moment(), zone()
        local = utc + timedelta(minutes=_ZONES[name])
        return f"{date(local)} {time(local)} {name}", f"{utc:%Y-%m-%d %H:%M}"

    return Pattern("Convert to UTC, as YYYY-MM-DD HH:MM.", row)


def duration(rng: Random) -> Pattern:
    form = mix(rng, ["{}h {}m", "{} hr {} min", "{}:{:02}", "PT{}H{}M"])
    return one_of(
        rng,
        lambda: divmod(rng.randrange(20, 600), 60),
        lambda parts: form().format(*parts),
        total_minutes=lambda parts: parts[0] * 60 + parts[1],
        duration_as_hours_and_minutes=lambda parts: "{:02}:{:02}".format(*parts),
    )


FAMILIES: dict[str, list[Family]] = {
    "dates": [date_format, date_part, date_fact, date_shift, days_between, date_in_text, foreign_date],
    "times": [time_format, time_fact, time_zone, duration],
}
