from pathlib import Path

import numpy as np
import pandas as pd
import pytest

CLEAN = "id,g,x\n1,a,1.5\n2,b,\n3,é,2.25\n"


@pytest.fixture
def texts(diff):
    return lambda a, b, *more: diff({"a.csv": a, "b.csv": b}, "a.csv", "b.csv", *more)


def column(*cells):
    return "id,x\n" + "".join(f"{at},{cell}\n" for at, cell in enumerate(cells))


def test_rows_duplicates_and_cells_are_all_listed(texts):
    left, right = "k,x,y\na,1.5,p\nb,2.5,q\nc,3.5,r\nc,3.5,r\n", "k,y,x\nd,s,4\nc,r,3.5\na,P,1.75\n"
    result = texts(left, right, "--key", "k", "--json")
    (table,) = result.data["tables"]
    assert result.status == 1
    assert [row["key"]["k"] for row in table["only_left"]] == ["b", "c"]
    assert table["only_right"] == [{"row": 1, "key": {"k": "d"}}]
    assert table["duplicates_left"] == [{"row": 3, "key": {"k": "c"}, "rows": 2}]
    cells = {c["name"]: [(x["left"], x["right"]) for x in c["cells"]] for c in table["columns"]}
    assert cells == {"k": [], "x": [(1.5, 1.75)], "y": [("p", "P")]}
    text = texts(left, right, "--key", "k").text
    for part in ("2 rows only in a.csv", "1 duplicate key in a.csv", "x 1 of 2", "x a 1.5 1.75"):
        assert part in text


@pytest.mark.parametrize(
    "saved",
    [
        '"","id","g","x"\n"1",1,"a",1.5\n"2",2,"b",NA\n"3",3,"é",2.25\n',
        ",id,g,x\n7,1.0,a,1.5\n0,2.0,b,nan\n4,3.0,é,2.25\n",
        '"id" "g" "x"\n"1" 1 "a" 1.5\n"2" 2 "b" NA\n"3" 3 "é" 2.25\n'.replace(" ", "\t"),
        "id;g;x\r\n1;a;1,5\r\n2;b;NA\r\n3;é;2,25\r\n".encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", ", "),
        "Table 1,,\n\n" + CLEAN + ",,\n\n",
        CLEAN.replace("b,", "b,."),
        CLEAN.replace("\n", ",\n"),
    ],
)
def test_a_table_is_the_same_however_it_was_saved(texts, saved):
    assert texts(CLEAN, saved).status == 0
    assert texts(CLEAN.replace("2.25", "2.35"), saved).status == 1


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (["0.3333", "12.5", "0.6667"], [1 / 3, 12.5, 2 / 3]),
        (["1.50", "2.25"], [1.504, 2.25]),
        (["1.23457e-05", "123.457", "2"], [1.23456789e-5, 123.456789, 2]),
        (["1.23457e+06", "7.65432e+07"], [1234567.891, 76543210.123]),
        (["0.12", "0.10"], [0.125, 0.1]),
        (["TRUE", "FALSE", "NA"], ["True", "False", ""]),
        (["2024-01-02", "NA"], ["2024-01-02 00:00:00", "NaT"]),
        (["2024-01-02T10:00:00Z"], ["2024-01-02 11:00:00+01:00"]),
        (["Inf", "-Inf", "1e+05"], ["inf", "-inf", "100000.0"]),
        (['"1,234.5"', "\u22122"], [1234.5, -2]),
        (["<0.001", "0.50"], ["<0.001", "0.5"]),
    ],
)
def test_spelling_and_written_digits_are_no_difference(texts, left, right):
    assert texts(column(*left), column(*right)).status == 0
    assert texts(column(*right), column(*left)).status == 0


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (["12", "13"], [12.4, 13.123456789]),
        (["12.0"], [12.04]),
        (["0.25", "0.5", "12"], [0.25, 0.5, 12.4]),
        (["0.333333333333333", "2.5"], [1 / 3, 2.54]),
        (["0.3333", "0.6667", "2.5"], [1 / 3, 2 / 3, 2.5004]),
        (["1.25", "3.75", "2.13"], [1.25, 3.75, 2.13001]),
        (["12.5", "13.5"], [12.475, 13.525]),
        (["1.50", "2.25"], ["1.50", "2.26"]),
        (["0.0000", "1.0000"], [0.00006, 1]),
        (["12345678901", "NA"], ["12345678902", "NA"]),
        ([2**62, "NA"], [2**62 + 1, "NA"]),
        (["0.00000000000000000001"], ["0.00000000000000000002"]),
        ([*range(300), "007"], [*range(300), "7"]),
        (["None", "Mild"], ["", "Mild"]),
        (["0"], ["NA"]),
        (["$5"], ["€5"]),
        (["a "], ["a"]),
    ],
)
def test_real_differences_are_not_taken_for_spelling(texts, left, right):
    assert texts(column(*left), column(*right)).status == 1
    assert texts(column(*right), column(*left)).status == 1


def test_forgiven_digits_are_reported_and_r_writes_fifteen(texts):
    assert "to the 4 decimals that a.csv has: x" in texts(column("0.3333"), column(1 / 3)).text
    assert texts(column(0.3), column(0.1 + 0.2), "--rtol", "0").status == 0


def test_one_word_in_a_long_column_of_numbers_is_one_difference(texts):
    numbers = np.arange(300_000) / 4
    result = texts(column(*numbers, 1), column(*numbers, "oops"), "--json")
    assert result.data["tables"][0]["columns"][1]["cells"] == [
        {"row": 300_001, "left": "1", "right": "oops"}
    ]


def test_row_names_that_are_labels_are_compared(texts):
    r = '"","b"\n"(Intercept)",1.5\n"gb",2.5\n'
    terms = "--up-to", "term names"
    assert texts("term,b\ng[T.b],2.5\nIntercept,1.5\n", r, "--key", "term", *terms).status == 0
    assert texts(",b\nIntercept,1.5\ng[T.b],2.5\n", r, *terms).status == 0
    assert texts(",b\nIntercept,1.5\ng[T.c],2.5\n", r, *terms).status == 1
    assert texts("cyl,n\n4,11\n6,7\n", '"","n"\n"4",11\n"8",7\n').status == 1


def test_a_point_beside_decimal_commas_sets_off_thousands(texts):
    assert texts("n,x\n1200,2.5\n", "n;x\n1.200;2,5\n").status == 0


def test_a_row_of_missing_values_is_a_row(texts):
    assert texts(CLEAN, CLEAN + "NA,NA,NA\n").status == 1


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([], 1),
        (["--rtol", "0.1"], 0),
        (["--atol", "x=0.2"], 0),
        (["--atol", "id=0.2"], 1),
        (["--ignore", "x"], 0),
        (["--only", "g"], 0),
        (["--ignore", "id,g,x"], 1),
        (["--only", "y"], 2),
        (["--rtol", "y=0.1"], 2),
        (["--rtol", "many"], 2),
        (["--rtol", "2"], 2),
        (["--key", "ID"], 2),
        (["--up-to", "luck"], 2),
        (["--html", "a.csv"], 2),
    ],
)
def test_options(texts, arguments, status):
    result = texts(CLEAN, CLEAN.replace("2.25", "2.35"), *arguments)
    assert (result.status, "Traceback" in result.text) == (status, False)


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("id,x\n", "Nothing was compared"),
        ("id,x\nNA,NA\n", "Nothing was compared"),
        ("", "It is empty"),
        (b"PAR1\0\0\x15", "not text"),
        ("id,x\n1,2\n2,3\n3,4,5\n", "more cells than its header"),
        ("x\n1,5\n2,5\n", "may have commas"),
        ('id,x\n1,"2\n', "cannot be read"),
    ],
)
def test_what_holds_no_table_never_agrees(texts, content, told):
    result = texts(content, content)
    assert result.status
    assert told in result.text


def test_csv_workbook_and_rds_agree(diff, r):
    frame = pd.DataFrame(
        {
            "id": ["007", "010"],
            "day": pd.to_datetime(["2024-01-02", None]),
            "ok": [True, False],
            "g": pd.Categorical(["b", "a"]),
            "x": [1 / 3, np.nan],
        }
    )
    frame.to_csv("a.csv")
    frame.to_excel("a.xlsx", index=False, startrow=2, startcol=1)
    r("function(d, path) saveRDS(d[2:1, ], path)", frame, str(Path("a.rds").resolve()))
    frame.assign(x=[0.3334, np.nan]).to_csv("b.csv")
    for left, right in (("a.csv", "a.xlsx"), ("a.xlsx", "a.rds"), ("a.rds", "a.csv")):
        assert diff({}, left, right, "--key", "id").status == 0
        assert diff({}, "b.csv", right, "--key", "id").status == 1


def test_every_sheet_is_compared(diff):
    for name, last in (("a.xlsx", 2), ("b.xlsx", 3)):
        with pd.ExcelWriter(name) as book:
            pd.DataFrame({"x": [1]}).to_excel(book, sheet_name="one", index=False)
            pd.DataFrame({"x": [last]}).to_excel(book, sheet_name="two", index=False)
    assert diff({}, "a.xlsx", "b.xlsx").status == 1
    assert diff({}, "a.xlsx", "b.xlsx", "--sheet", "one").status == 0
    assert "no partner: one, two" in diff({"c.csv": "x\n1\n"}, "a.xlsx", "c.csv").text


def test_users_text_stays_text(texts):
    result = texts("k,<b>\n\x1b[2J,<script>\n", "k,<b>\n\x1b[2J,y\n", "--key=k", "--html=p.html")
    page = Path("p.html").read_text()
    assert "&lt;script&gt;" in page
    assert not any(markup in page for markup in ("<script", "<b>", "\x1b"))
    assert "\x1b" not in result.text
