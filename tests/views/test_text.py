from math import inf, nan

import pytest
from rich.cells import cell_len

from tallymark.display import formats
from tallymark.display.text import printable, shorten, shorten_apart, wrap


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[31m", "\\x1b[31m"),
        ("a\nb\t", "a\\nb\\t"),
        ("\u202eabc\u2066", "\\u202eabc\\u2066"),
        ("\x9b\udc80\uffff", "\\x9b\\udc80\\uffff"),
        ("退款\u3000[b] é 👩\u200d💻", "退款\u3000[b] é 👩\u200d💻"),
    ],
)
def test_printable_spells_out_only_what_is_hidden(text, shown):
    assert printable(text) == shown


def test_shorten_keeps_both_ends_within_the_width():
    assert shorten("abcdefghijkl", 7) == "abc…jkl"
    assert shorten("跨境订单清关问题", 9) == "跨境…问题"
    assert len(shorten("e" + "\u0301" * 10_000, 10)) <= 21


def test_names_that_shorten_alike_are_numbered():
    assert shorten_apart(["model_1_final", "model_2_final", "x"], 9) == ["mod…nal#1", "mod…nal#2", "x"]


def test_chinese_wraps_between_characters_and_keeps_its_punctuation():
    assert wrap("模型表现更好，差值为 +0.0047。", 12) == ["模型表现更", "好，差值为", "+0.0047。"]
    assert wrap("甲乙丙（丁）戊", 8) == ["甲乙丙", "（丁）戊"]
    assert max(map(cell_len, wrap("x" * 50 + "长" * 50, 20))) == 20


@pytest.mark.parametrize(
    ("value", "shown"),
    [(36.69812, "36.698"), (1234567.8, "1,234,568"), (0.00123456, "0.0012346"), (1.5e-9, "1.5000e-09"), (inf, "inf")],
)
def test_target_units_get_five_digits(value, shown):
    assert formats.significant(value)(value) == shown


def test_numbers_do_not_mislead():
    assert formats.UNITLESS(-1e-9) == "0.0000"
    assert formats.UNITLESS(nan) == "-"
    assert formats.percent(0.00002) == "0.002%"
    assert [formats.score(value) for value in (550.0, 0.2143, 0.99999996)] == ["550", "0.2143", "0.99999996"]
    assert [formats.brief_count(value) for value in (7, 9999, 12_345, 999_999, 2.5e6)] == [
        "7",
        "9999",
        "12k",
        "1M",
        "2.5M",
    ]
