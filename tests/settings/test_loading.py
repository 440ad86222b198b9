import pytest

from otel_consistency_collector.model import InputError
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.settings.loading import load


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path, monkeypatch):
    (config := tmp_path / "config.yaml").write_text("k: 3\nsample-rate: 0.3\nrun_idle: 3\n")
    monkeypatch.setenv("OTEL_CONSISTENCY_K", "4")
    monkeypatch.setenv("OTEL_CONSISTENCY_SAMPLE_RATE", "0.4")
    monkeypatch.setenv("OTEL_CONSISTENCY_ENDPOINT", "the agent's, not ours")
    settings = load({"k": "7", "run_idle": None}, config)
    assert (settings.k, settings.sample_rate, settings.run_idle) == (7, 0.4, 3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "# Ours\r\nk: 3\r\nallowed_fields: [top_a]\r\nreplay_url:\r\n"),
        ("a.toml", 'k = 3\r\nallowed_fields = ["top_a"]\r\n'),
        ("a.json", '{\r\n\t"k": 3,\r\n\t"allowed_fields": ["top_a"]\r\n}'),
    ],
)
def test_a_config_file_reads_as_people_save_it(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert load({}, tmp_path / name) == Settings(k=3, allowed_fields=["top_a"])


def test_lists_take_commas_or_json_and_tables_take_json():
    settings = load(
        {"pass_ks": "2, 5", "allowed_fields": '["a,b"]', "prices": '{"m": {"input": 1, "output": 2}}'}
    )
    assert (settings.pass_ks, settings.allowed_fields, settings.prices["m"].output) == ((2, 5), ("a,b",), 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("sampel_rate: 1", "Did you mean sample_rate?"),
        ("sample_rate: .nan", "sample_rate in"),
        ("- k", "must map option names to values"),
        ("k: 3\nread_token: 'sk-secret", "line 2"),
        (
            "endpoints: [{name: a, url: 'http://me:sk-secret@host'}]",
            "at 0.url: take the user name and password out",
        ),
        ("k: " + "[" * 5000, "can't be read"),
        ("read_token: sk-secret\nk: 3\nread_token: sk-secret", "'read_token' is given twice"),
        ("sample-rate: 0.1\nsample_rate: 1", "'sample_rate' is given twice"),
        ("prices:\n  m: {input: 1, output: 1, input: 2}", "'input' is given twice"),
        ("sample_rate: on", "write a number"),
        ("prices:\n\tm: {}", "Line 2 holds a tab"),
        ("k:\xa03", "Line 1 holds a no-break space"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_explained_without_its_secrets(tmp_path, text, said):
    (config := tmp_path / "config.yaml").write_text(text)
    with pytest.raises(InputError) as caught:
        load({}, config)
    assert said in str(caught.value) and "sk-secret" not in str(caught.value)


def test_a_repeat_in_json_is_refused_and_a_yaml_merge_is_not(tmp_path):
    (config := tmp_path / "config.json").write_text('{"k": 3, "k": 4}')
    with pytest.raises(InputError, match="'k' is given twice"):
        load({}, config)
    (config := tmp_path / "config.yaml").write_text(
        "prices: {a: &a {input: 1, output: 2}, b: {<<: *a, input: 3}}"
    )
    assert load({}, config).prices["b"].input == 3


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("OTEL_CONSISTENCY_TOKENS_PER_HOUR", "lots")
    with pytest.raises(InputError, match="OTEL_CONSISTENCY_TOKENS_PER_HOUR: Input should be a valid number"):
        load({})
