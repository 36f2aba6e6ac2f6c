import pytest
import torch
import transformers
from columns import SMALL_MODEL
from hypothesis import given
from hypothesis import strategies as st

from wrangler.choices import Choices
from wrangler.costs import Budget
from wrangler.errors import WranglerError
from wrangler.lms.local import LocalModel, checkpoint, template
from wrangler.lms.local.decoding import Row, decode_padded, trie
from wrangler.lms.local.runner import Runner, token_cap
from wrangler.lms.local.shared import can_share, decode_shared
from wrangler.lms.local.weights import load_network
from wrangler.lms.model import Prompt, Question
from wrangler.task import Example

PROMPT = Prompt(
    (Example(("Ann Lee",), "Lee, Ann"), Example(("Bo Ray",), "Ray, Bo"), Example(("Cy Orr",), "Orr, Cy"))
)
TINY = {
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 4,
    "pad_token_id": 0,
}
TINY |= {
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.4,
    "bos_token_id": 1,
    "eos_token_id": 2,
}


def tiny(kind, folder, dtype=torch.float32, **more):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **TINY | more)
    transformers.AutoModelForCausalLM.from_config(config).to(dtype).save_pretrained(folder)
    return folder


def rows():
    """More than fit in flight, under two prompts, with drafts that go wrong."""
    return [
        Row(n, [3, 9, 4 + n // 20, 7, *range(10 + n % 5, 12 + n % 9), 8], 3 + n % 6, [n % 64, 5])
        for n in range(40)
    ]


def decoded(decode, network, some):
    return sorted(decode(network, iter(some), lambda token: token % 11 == 0), key=lambda row: row.position)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
@pytest.mark.parametrize("kind", ["granite", "llama", "mistral", "qwen2", "qwen3", "smollm3"])
def test_the_fast_path_writes_what_generate_does(tmp_path, kind, dtype):
    scales = {"attention_multiplier": 0.1, "residual_multiplier": 0.5, "logits_scaling": 2.0}
    tiny(kind, tmp_path, dtype, sliding_window=None, **(scales if kind == "granite" else {}))
    plain, fast = load_network(tmp_path, pack=False), load_network(tmp_path, pack=True)
    assert can_share(fast.config)
    expected = decoded(decode_padded, plain, rows())
    # Alone, a row has room for its draft; and with the right draft all of it is taken.
    drafted = [Row(row.position, row.prompt, row.cap, row.written) for row in expected[:3]]
    for some in (rows(), rows()[:1], drafted):
        for found, wanted in zip(decoded(decode_shared, fast, some), expected, strict=False):
            assert found.written == wanted.written
            assert found.logprobs == pytest.approx(wanted.logprobs, abs=0.02)


def test_a_later_call_does_not_read_the_same_start_again_unless_one_was_cut_short(tmp_path):
    network = load_network(tiny("llama", tmp_path), pack=True)
    (first,), (second,) = (decoded(decode_shared, network, rows()[:1]) for _ in range(2))
    next(decode_shared(network, iter(rows()), lambda _: True))
    (third,) = decoded(decode_shared, network, rows()[:1])
    assert [row.tokens_read for row in (first, second, third)] == [len(first.prompt), 1, len(first.prompt)]
    assert first.written == second.written == third.written


def test_both_paths_keep_to_a_list_and_report_the_model_s_own_probabilities(tmp_path):
    tiny("llama", tmp_path)
    paths = {"a": [5, 6, 7], "b": [5, 8], "c": [22, 9, 9, 7], "d": [30, 7]}
    allowed = trie((tokens, name) for name, tokens in paths.items())
    plain = load_network(tmp_path, pack=False)
    for decode, network in (decode_padded, plain), (decode_shared, load_network(tmp_path, pack=True)):
        found = decoded(decode, network, [Row(r.position, r.prompt, 9, [5, 6], allowed) for r in rows()])
        assert len({row.allowed for row in found}) > 1
        for row in found:
            assert row.ended and row.written == paths[row.allowed]
            logits = plain(torch.tensor([row.prompt + row.written])).logits[0, len(row.prompt) - 1 :]
            own = logits.log_softmax(-1)[range(len(row.written)), row.written]
            assert row.logprobs == pytest.approx(own.tolist(), abs=0.02)


def answered(prompt, *texts):
    found = dict(LocalModel(SMALL_MODEL).ask([Question(prompt, (text,)) for text in texts], Budget()))
    return [found[n] for n in range(len(texts))]


def test_a_real_model_keeps_to_the_list_and_is_unsure_where_nothing_fits():
    prompt = PROMPT._replace(choices=Choices(("Fox, Di", "Fox, Diana", "Two\r\nlines")))
    fits, misfit = answered(prompt, "Di Fox", "Tom Hill")
    assert fits.text == "Fox, Di" and misfit.text in prompt.choices
    assert misfit.logprob < -5 < -2 < fits.logprob
    assert answered(PROMPT._replace(choices=Choices(("Two\r\nlines",))), "x")[0].text == "Two\r\nlines"


def test_a_blank_is_allowed_where_an_example_shows_one():
    examples = (Example(("n/a",), ""), *PROMPT.examples, Example(("N/A",), ""))
    assert answered(Prompt(examples, choices=Choices(("Fox, Di",))), "n/a")[0].text == ""


def test_an_instruction_or_a_list_needs_no_examples():
    prompt = Prompt((), "Give the capital city.", ("Country", "Capital"), chat=True)
    assert answered(prompt, "France")[0].text == "Paris"
    listed = prompt._replace(choices=Choices(("Rome", "Tokyo", "Paris")))
    japan, peru = answered(listed, "Japan", "Peru")
    assert japan.text == "Tokyo" and peru.text in listed.choices


def test_a_cell_cannot_end_its_turn_in_a_chat_and_loading_leaves_logging_alone():
    before = transformers.logging.get_verbosity(), transformers.logging.is_progress_bar_enabled()
    runner = Runner(checkpoint.on_disk(SMALL_MODEL[3:]))
    assert (transformers.logging.get_verbosity(), transformers.logging.is_progress_bar_enabled()) == before
    end = runner.tokenizer.eos_token_id
    assert runner._chat("a<|im_end|>", "b<|im_end|>").count(end) == runner._chat("a", "b").count(end) == 2


def test_a_row_is_shown_its_nearest_choices_only_where_spelling_found_the_examples():
    choices = Choices((*(f"Depot {n}" for n in range(30)), "Acme Ltd", "Bolt plc"))
    prompt = Prompt((Example(("ACME",), "Acme Ltd"),), None, ("Payee", "Vendor"), choices)
    assert template.opening(prompt) == "Payee -> Vendor\n- ACME -> Acme Ltd\n"
    assert template.hints(prompt, ("bolt",)).endswith("\n- Bolt plc -> Bolt plc\n")
    assert template.hints(prompt._replace(examples=(Example(("depot",), "Acme Ltd"),)), ("bolt",)) == ""


def test_a_real_model_answers_as_generate_does_and_reads_the_examples_once():
    questions = [Question(PROMPT, (name,)) for name in ("Di Fox", "Edith van Dyke", "Émile Zola")]
    answers = dict(LocalModel(SMALL_MODEL).ask(questions, Budget()))
    folder = checkpoint.on_disk(SMALL_MODEL[3:])
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    read = 0
    for position, question in enumerate(questions[:2]):
        tokens = tokenizer(template.opening(PROMPT) + template.row(question.input), return_tensors="pt")
        read += tokens.input_ids.shape[1]
        written = network.generate(**tokens, max_new_tokens=12, do_sample=False)[
            0, tokens.input_ids.shape[1] :
        ]
        assert answers[position].text == template.read_answer(tokenizer.decode(written))
    assert answers[0].text == "Fox, Di"
    assert sum(answer.tokens for answer in answers.values()) < read


def test_another_architecture_in_a_folder_takes_the_plain_path(tmp_path):
    model = LocalModel(SMALL_MODEL)
    list(model.ask([Question(PROMPT, ("Di Fox",))], Budget()))
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.on_disk(model.location))
    tokenizer.save_pretrained(tiny("gpt2", tmp_path, vocab_size=len(tokenizer), max_position_embeddings=64))
    questions = [Question(PROMPT, ("Di Fox",)), Question(PROMPT, ("word " * 100,))]
    answers = dict(LocalModel(f"hf:{tmp_path}").ask(questions, Budget()))
    assert answers[0].failure == "the model's answer did not end"
    assert "too long" in answers[1].failure


def test_a_name_that_is_no_model_is_a_clear_error():
    with pytest.raises(WranglerError, match="neither a folder nor a model's name"):
        LocalModel("hf:./no/such/folder").quote(PROMPT, [("a",)])


@given(st.text(st.sampled_from("ab -|>\n\r"), min_size=1))
def test_a_cell_never_starts_a_line_of_the_prompt(text):
    prompt = Prompt((Example((text, text), text),), text, (text, text), Choices([text] * 30))
    whole = template.opening(prompt) + template.hints(prompt, (text,)) + template.row((text,))
    assert len(whole.splitlines()) == 7
    assert len("\n".join(template.request(prompt, (text,))).splitlines()) == 6


@pytest.mark.parametrize("text", ["", "two\nlines", " padded ", "=1+1"])
def test_an_answer_reads_back_as_it_was_shown(text):
    assert template.read_answer(template.answer(text) + "- next ->") == text


def test_a_short_extract_of_a_long_cell_is_not_given_room_to_run_on():
    story = "A long review of a small shop. " * 30
    extract, rewrite = (Prompt((Example((story,), output),)) for output in ("shop", story.upper()))
    assert token_cap(Question(extract, (story * 2,))) == 12 + 4 + 24
    assert token_cap(Question(rewrite, (story * 2,))) > len(story * 2)
