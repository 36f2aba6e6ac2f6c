import pytest
import torch
import transformers
from columns import SMALL_MODEL
from hypothesis import given
from hypothesis import strategies as st

from wrangler.errors import WranglerError
from wrangler.lms.budget import Budget
from wrangler.lms.local import LocalModel, checkpoint, template
from wrangler.lms.local.decoding import Row, decode_padded
from wrangler.lms.local.runner import token_cap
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
@pytest.mark.parametrize("kind", ["llama", "mistral", "qwen2", "qwen3", "smollm3"])
def test_the_fast_path_writes_what_generate_does(tmp_path, kind, dtype):
    tiny(kind, tmp_path, dtype, sliding_window=None)
    plain, fast = load_network(tmp_path, pack=False), load_network(tmp_path, pack=True)
    assert can_share(fast.config)
    expected = decoded(decode_padded, plain, rows())
    # Alone, a row has room for its draft; and with the right draft all of it is taken.
    drafted = [Row(row.position, row.prompt, row.cap, row.written) for row in expected[:3]]
    for some in (rows(), rows()[:1], drafted):
        for found, wanted in zip(decoded(decode_shared, fast, some), expected, strict=False):
            assert found.written == wanted.written
            assert found.logprobs == pytest.approx(wanted.logprobs, abs=0.02)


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
    prompt = Prompt((Example((text, text), text),), instruction=text)
    assert len((template.opening(prompt) + template.row((text,))).splitlines()) == 3


@pytest.mark.parametrize("text", ["", "two\nlines", " padded ", "=1+1"])
def test_an_answer_reads_back_as_it_was_shown(text):
    assert template.read_answer(template.answer(text) + "- next ->") == text


def test_a_short_extract_of_a_long_cell_is_not_given_room_to_run_on():
    story = "A long review of a small shop. " * 30
    extract, rewrite = (Prompt((Example((story,), output),)) for output in ("shop", story.upper()))
    assert token_cap(Question(extract, (story * 2,))) == 12 + 4 + 24
    assert token_cap(Question(rewrite, (story * 2,))) > len(story * 2)
