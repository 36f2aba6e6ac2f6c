"""Drills on free text and codes."""

from collections.abc import Callable
from random import Random

from wrangler.training.drills.family import Family, Pair, Pattern, capitals, digits, mix, one_of
from wrangler.training.drills.vocabulary import COLOURS, COMPANIES, PRODUCTS, WORDS


def _phrases(rng: Random) -> Callable[[], list[str]]:
    length = mix(rng, [2, 3, 4, 6])
    return lambda: rng.sample(WORDS, length())


def letter_case(rng: Random) -> Pattern:
    joint = rng.choice("  _-")
    return one_of(
        rng,
        _phrases(rng),
        joint.join,
        words_in_capitals=lambda words: " ".join(words).upper(),
        words_in_title_case=lambda words: " ".join(words).title(),
        words_in_camel_case=lambda words: words[0] + "".join(map(str.title, words[1:])),
        words_as_a_sentence=lambda words: " ".join(words).capitalize() + ".",
    )


def word_pick(rng: Random) -> Pattern:
    return one_of(
        rng,
        _phrases(rng),
        rng.choice([" ", ", ", "/", ";"]).join,
        first_word=lambda words: words[0],
        last_word=lambda words: words[-1],
        second_word=lambda words: words[1],
        longest_word=lambda words: sorted(words, key=len, reverse=True)[0],
        first_three_letters=lambda words: words[0][:3],
    )


def word_play(rng: Random) -> Pattern:
    return one_of(
        rng,
        _phrases(rng),
        " ".join,
        acronym=lambda words: "".join(word[0] for word in words).upper(),
        words_in_reverse_order=lambda words: " ".join(reversed(words)),
        words_in_alphabetical_order=lambda words: " ".join(sorted(words)),
        number_of_words=lambda words: len(words),
        number_of_characters=lambda words: len(" ".join(words)),
        words_in_quotes=lambda words: ", ".join(f"'{word}'" for word in words),
    )


def tidy(rng: Random) -> Pattern:
    noise = mix(rng, ["{} ", "{}!", "#{}", "{},", " {}", "{}...", "*{}*"])
    return one_of(
        rng,
        _phrases(rng),
        lambda words: " ".join(
            noise().format(word) if rng.random() < 0.5 else word for word in words
        ).strip(),
        words_alone=" ".join,
        slug="-".join,
    )


def bracketed(rng: Random) -> Pattern:
    phrase, marks, absent = (
        _phrases(rng),
        mix(rng, [("(", ")"), ("[", "]"), ('"', '"')]),
        rng.choice([0, 0.25]),
    )
    inside = rng.random() < 0.5

    def row() -> Pair:
        main, aside, (left, right) = " ".join(phrase()), rng.choice([*WORDS, *COMPANIES]), marks()
        if rng.random() < absent:
            return main, "" if inside else main
        return f"{main} {left}{aside}{right}", aside if inside else main

    return Pattern("Give the aside, if any." if inside else "Drop the aside.", row)


def listing(rng: Random) -> Pattern:
    forms = [
        "{0} {1} x{2} ${3}",
        "{2} {1}, {0}, at ${3} each",
        "{1} ({0}) - qty {2} - USD {3}",
        "${3}: {1} in {0}, {2} left",
    ]
    form = mix(rng, forms)
    return one_of(
        rng,
        lambda: (rng.choice(COLOURS), rng.choice(PRODUCTS), rng.randint(2, 48), f"{rng.uniform(2, 300):.2f}"),
        lambda item: form().format(*item),
        colour=lambda item: item[0],
        product=lambda item: item[1],
        quantity=lambda item: item[2],
        price=lambda item: item[3],
    )


def spelling(rng: Random) -> Pattern:
    names = rng.sample(rng.choice([COMPANIES, PRODUCTS, WORDS]), rng.choice([2, 3, 8]))

    def misspelt(name: str) -> str:
        at = rng.randrange(1, len(name) - 1)
        slips = [
            name[:at] + name[at + 1 :],
            name[:at] + name[at + 1] + name[at] + name[at + 2 :],
            name.upper(),
        ]
        return rng.choice([*slips, name[:at] + name[at] + name[at:], name])

    return one_of(rng, lambda: rng.choice(names), misspelt, right_spelling=str)


def keyword_flag(rng: Random) -> Pattern:
    phrase, keyword, (yes, no) = (
        _phrases(rng),
        rng.choice(WORDS),
        rng.choice([("yes", "no"), ("1", "0"), ("x", "")]),
    )

    def row() -> Pair:
        words = phrase() + [keyword] * rng.randint(0, 1)
        return " ".join(rng.sample(words, len(words))), yes if keyword in words else no

    return Pattern(f"Answer {yes} if the text has the word {keyword}, else {no or '(blank)'}.", row)


def code_part(rng: Random) -> Pattern:
    joint, width = mix(rng, "-_/ "), mix(rng, [3, 4, 6])
    return one_of(
        rng,
        lambda: (capitals(rng, rng.choice([2, 3])), digits(rng, width()), capitals(rng, 1) + digits(rng, 2)),
        lambda parts: joint().join(parts),
        prefix=lambda parts: parts[0],
        middle_number_without_leading_zeros=lambda parts: int(parts[1]),
        code_without_separators="".join,
        parts_in_reverse_order=lambda parts: "-".join(reversed(parts)),
        middle_number_padded_to_eight_digits=lambda parts: parts[1].zfill(8),
    )


def code_grouping(rng: Random) -> Pattern:
    length, size, joint = mix(rng, [8, 12, 16]), rng.choice([2, 4]), rng.choice(" -:")
    return one_of(
        rng,
        lambda: digits(rng, length()),
        str,
        digits_in_groups=lambda code: joint.join(code[n : n + size] for n in range(0, len(code), size)),
        code_masked_but_for_the_last_four=lambda code: "*" * (len(code) - 4) + code[-4:],
        sum_of_the_digits=lambda code: sum(map(int, code)),
    )


def web_address(rng: Random) -> Pattern:
    form = mix(
        rng, ["https://www.{0}.com/{1}/{2}.{3}", "http://{0}.com/{2}.{3}?ref={1}", "{0}.com/a/{1}/{2}.{3}"]
    )
    return one_of(
        rng,
        lambda: (*rng.sample(WORDS, 3), rng.choice(["html", "pdf", "png", "xlsx"])),
        lambda parts: form().format(*parts),
        site=lambda parts: f"{parts[0]}.com",
        file_name=lambda parts: f"{parts[2]}.{parts[3]}",
        file_type_in_capitals=lambda parts: parts[3].upper(),
    )


def key_value(rng: Random) -> Pattern:
    keys, shuffled = rng.sample(["id", "user", "state", "tag", "size"], 3), rng.random() < 0.5
    pair, joint, frame = rng.choice(
        [("{}={}", "&", "{}"), ('"{}": "{}"', ", ", "{{{}}}"), ("<{0}>{1}</{0}>", "", "{}")]
    )
    wanted = rng.choice(keys)

    def row() -> Pair:
        values = {key: rng.choice([rng.choice(WORDS), digits(rng, 3)]) for key in keys}
        order = rng.sample(keys, 3) if shuffled else keys
        return frame.format(joint.join(pair.format(key, values[key]) for key in order)), values[wanted]

    return Pattern(f"Give the value of {wanted}.", row)


FAMILIES: dict[str, list[Family]] = {
    "text": [letter_case, word_pick, word_play, tidy, bracketed, listing, spelling, keyword_flag],
    "codes": [code_part, code_grouping, web_address, key_value],
}
