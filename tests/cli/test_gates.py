"""Gates stop a job before it commits anything."""

import pytest

# A thousand records, of which two are bad.
TEXT = "id,n\n" + "".join(f"{n},{'x' if n in (5, 6) else n}\n" for n in range(1000))
TYPED = ["--schema", "id int,n int"]


@pytest.mark.parametrize(
    "options",
    [
        ["--max-bad", "0.2%"],
        ["--max-bad", 2, "--expect-records", 1000, "--min-records", 998],
        ["--max-bad", 2, "--where", "id >= 0 AND id < 10", "--expect-records", 10],
    ],
)
def test_an_input_at_the_limit_passes(built, options):
    assert built("in.csv", TEXT, *TYPED, *options).summary["records_rejected"] == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--max-bad", "0.19%"], "2 of 1,000 records are bad, which is more than --max-bad 0.19%"),
        (["--max-bad", "0%"], "in.csv, line 7"),
        (["--max-bad", 2, "--expect-records", 999], "has 1,000 records"),
        (["--max-bad", 2, "--expect-records", 1001], "has 1,000 records"),
        (["--max-bad", 2, "--min-records", 999], "has 998 good records"),
    ],
)
def test_an_input_past_the_limit_leaves_nothing(refusal, options, words):
    assert words in refusal("in.csv", TEXT, *TYPED, *options)


def test_a_header_alone_is_below_any_minimum(refusal):
    assert "has 0 good records" in refusal("in.csv", "id,n\n", "--header", "--min-records", 1)


@pytest.mark.parametrize("share", ["101%", "-1%", "nan%", "%", "1 %"])
def test_a_share_lies_between_none_and_all(refusal, share):
    assert "0% to 100%" in refusal("in.csv", TEXT, f"--max-bad={share}", status=2)
