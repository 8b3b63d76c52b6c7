import numpy as np
import pandas as pd
import pytest

from cvcompanion.errors import InputError
from cvcompanion.tables import reading
from tests.tables.helpers import assert_same, read


@pytest.fixture
def read_cells(tmp_path):
    def run(cells, delimiter=",", **options):
        path = tmp_path / "column.csv"
        frame = pd.DataFrame({"x": cells, "price": range(len(cells))})
        frame.to_csv(path, sep=delimiter, index=False)
        return read(path, **options)[0].x

    return run


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sep": ";", "decimal": ","},
        {"sep": "\t", "encoding": "utf-16"},
        {"encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"decimal": ","},
        {"quoting": 1},
        {"date_format": "%d/%m/%Y"},
        {"date_format": "%m/%d/%y"},
        {"date_format": "%d.%m.%Y"},
        {"date_format": "%d-%b-%y"},
        {"date_format": "%B %d, %Y"},
        {"date_format": "%Y-%m-%dT02:00:00+02:00"},
    ],
    ids=str,
)
def test_ways_of_saving_text_give_the_same_table(sales, tmp_path, options):
    sales.to_csv(tmp_path / "sales.csv", index=False, **options)
    assert_same(read(tmp_path / "sales.csv")[0], sales)


def test_titles_blank_rows_and_totals_are_not_data(sales, sales_file):
    header, *rows = sales_file.read_text().splitlines()
    lines = [
        "Farm sales",
        "Exported,2024",
        "",
        header,
        *rows[:5],
        ",,,,",
        *rows[5:],
        "Total,,1,2,3",
    ]
    sales_file.write_text("\n".join(lines))
    frame, notes = read(sales_file)
    assert_same(frame, sales)
    assert notes == [
        "Skipped titles or footnotes: row 1, 2.",
        "Skipped what sums up other rows: row 46.",
    ]


def test_workbook_is_read_from_the_sheet_with_the_target(sales, tmp_path):
    path = tmp_path / "sales.XLSX"
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        pd.DataFrame({"a": range(99), "b": 1}).to_excel(writer, sheet_name="Other", index=False)
        sales.to_excel(writer, sheet_name="Sales", index=False, startrow=2, startcol=1)
    frame, notes = read(path)
    assert_same(frame, sales)
    assert "Read sheet 'Sales'" in notes[0]
    assert list(read(path, sheet="Other")[0]) == ["a", "b"]


def test_parquet_keeps_its_types_and_named_index(sales, tmp_path):
    sales["zone"] = pd.Categorical(["1", "2"] * 20)
    sales.astype({"price": "Int64"}).set_index("sold").to_parquet(tmp_path / "sales.parquet")
    assert_same(read(tmp_path / "sales.parquet")[0], sales.assign(zone=["1", "2"] * 20))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "2,000", "1e3"], [1234.5, 2000, 1000]),
        (["1.234,5", "2.000", "3"], [1234.5, 2000, 3]),
        (["1\N{NO-BREAK SPACE}234", "1'000", "12,34,567"], [1234, 1000, 1234567]),
        (["$40", "($12.50)", "-$3"], [40, -12.5, -3]),
        (["\N{MINUS SIGN}2", "3-", "+.5"], [-2, -3, 0.5]),
        (["$(1,641.60)", " $-   ", "$5"], [-1641.6, 0, 5]),
        (["1 year", "9 years"], [1, 9]),
        (["1450 sq ft", "900 sq ft"], [1450, 900]),
        (["7 kg", "8kg", "0"], [7, 8, 0]),
        (["$20", "$35", "$999"], [20, 35, 999]),
        (["1", "NA", "-", "#DIV/0!", ""], [1, np.nan, np.nan, np.nan, np.nan]),
    ],
)
def test_spellings_of_numbers(read_cells, cells, expected):
    np.testing.assert_array_equal(read_cells(cells), expected)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "ask"], "holds numbers such as '1', but row 4 has 'ask'"),
        (["1", "2", "12k"], "row 4 has '12k'"),
        (["1 kg", "2 kg", "3 lb"], "row 4 has '3 lb'"),
        (["1", "inf", "3"], "row 3 has 'inf'"),
        (["2024-01-05", "2024-01-06", "soon"], "holds dates .* but row 4"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "holds dates .* but row 4"),
        (["01/02/2024", "03/04/2024"], "--dates"),
        (["21-02-10", "21-03-25"], "may start with its year"),
        (["15-03-22", "20-07-22", "31-04-22"], "may start with its year"),
        (["01/01/2020", "02/01/2020", "03/01/2020", "2020.04.01"], "--dates month-first$"),
        (["7 kg", "8 kg", "9"], "row 4 has '9'"),
        ([f"13/01/{year:02}" for year in range(0, 100, 5)], "two centuries"),
        ([*map(str, range(30)), *["<0.5"] * 10], "row 32 has '<0.5'"),
    ],
)
def test_doubtful_cells_are_refused(read_cells, cells, message):
    with pytest.raises(InputError, match=message):
        read_cells(cells)


def test_options_settle_what_is_ambiguous(read_cells):
    with pytest.raises(InputError, match="--decimal"):
        read_cells(["1.234", "5.678"], ";")
    with pytest.raises(InputError, match="--decimal"):
        read_cells(["987", "1.155"], "\t")
    assert read_cells(["21-02-10", "21-03-25"], dates="year-first")[0] == pd.Timestamp("2021-02-10")
    assert read_cells(["21/02/10", "21/03/25"], dates="year-first")[0] == pd.Timestamp("2021-02-10")
    with pytest.raises(InputError, match="Did you mean 'day-first'"):
        read_cells(["2024-01-05", "2024-01-06"], dates="dayfirst")
    assert read_cells(["1.234", "5.678"], ";", decimal=",")[0] == 1234
    assert read_cells(["01/02/2024", "03/04/2024"], dates="day-first")[0].month == 2
    assert read_cells(["01/02/2024", "03/04/2024"], dates="month-first")[0].month == 1
    assert list(read_cells(["1", "2", "3+"], categories=["x"])) == ["1", "2", "3+"]


def test_categories_are_merged_by_spelling_and_none_is_one(read_cells):
    assert list(read_cells(["Yes", "yes ", "Yes", "None"])) == ["Yes", "Yes", "Yes", "None"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"\n \n", "is empty"),
        ("a.csv", b"x,price\n", "no rows"),
        ("a.csv", b"price\n1\n2\n", "one column"),
        ("a.csv", b"x,x,price\n1,2,3\n", "2 columns are called 'x'"),
        ("a.csv", b"x,y,price\n1,2,3\n4,5,6\n7,8\n", "row 4 has 2 cells"),
        ("a.csv", b"x,y,price\n1,2,3\n4,5,6\n7,8,9,10\n", "row 4 has 4 cells"),
        ("a.csv", b'x,price\n1,2\n"3,4\n5,6\n', "row 3 cannot be read"),
        ("a.csv", b"x,price\n1,2\n3\0,4\n", "not text"),
        ("a.xlsx", b"x,price\n1,2\n", "not a readable .xlsx"),
        ("a.parquet", b"x,price\n1,2\n", "not a readable .parquet"),
    ],
)
def test_broken_files_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_a_file_past_the_limit_is_refused(sales_file, monkeypatch):
    monkeypatch.setattr(reading, "MAX_MEGABYTES", 0.001)
    with pytest.raises(InputError, match="over the limit"):
        read(sales_file)


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", "3+"] * 5,
        ["1st", "2nd", "3rd"] * 5,
        ["0_no"] * 30 + ["1_yes"],
        ["00501", "10001", "94110"],
        [f"{row}{seat}" for row in range(1, 20) for seat in "AB"],
        [*map(str, range(1000, 1060)), *(f"PC {n}" for n in range(20))],
        ["AA", "Aa", "aa"],
        ["1:10", "1:20", "1:40"],
        [f"{hour:02}:00" for hour in range(24)] * 3,
        [*(f"{n}:30" for n in range(40)), "1:02:03"],
        [f"{n}:30" for n in range(200)],
        ["2010-11", "2011-12", "2012-13"],
        ["AaBb", "AABB", "aabb", "CcDd"],
        ["1.2.10", "1.3.11", "2.1.10"],
        ["A", "01", *(f"01.{n}" for n in range(1, 40))],
    ],
)
def test_codes_are_labels_as_written(read_cells, cells):
    assert list(read_cells(cells)) == cells


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["1998 Q2", "1998 Q3"], "1998-04-01"),
        (["Sept 2020", "Oct 2020"], "2020-09-01"),
        (["Tuesday, 5th March 2024", "2024-03-06"], "2024-03-05"),
        (["3/13/24 1:30 PM", "3/14/24 9:00 AM"], "2024-03-13 13:30"),
        (["01Dec2023:11:04:00", "30Oct2023:04:27:44"], "2023-12-01 11:04"),
        (["13/03/41", "13/03/70", "13/03/02"], "1941-03-13"),
    ],
)
def test_spellings_of_dates(read_cells, cells, first):
    assert read_cells(cells)[0] == pd.Timestamp(first)


def test_stated_gaps_and_encodings(read_cells, tmp_path):
    assert np.isnan(read_cells(["3", "-999.0", "ask", "5"], gaps=["-999", "ask"])[1:3]).all()
    (tmp_path / "a.csv").write_bytes("город,price\nМосква,1\nТверь,2\n".encode("cp1251"))
    assert list(read(tmp_path / "a.csv", encoding="cp1251")[0]["город"]) == ["Москва", "Тверь"]


def test_full_width_letters_are_the_same_word(sales, sales_file):
    sales.loc[sales.region.eq("South").idxmax(), "region"] = "Ｓｏｕｔｈ"
    sales.to_csv(sales_file, index=False)
    assert set(read(sales_file)[0].region) == set(sales.region) - {"Ｓｏｕｔｈ"}


def test_a_dash_after_every_value_marks_bands(sales, sales_file):
    sales.assign(age=np.resize(["50-", "55-", "60-"], len(sales))).to_csv(sales_file, index=False)
    assert set(read(sales_file)[0].age) == {"50-", "55-", "60-"}


def test_a_list_of_answers_does_not_set_the_decimal_mark(tmp_path):
    pd.DataFrame({"answers": ["1", "2", "1,2"], "price": [4.336, 5.125, 6.001]}).to_csv(
        tmp_path / "a.csv"
    )
    assert read(tmp_path / "a.csv")[0].price[0] == 4.336


def test_a_parquet_file_with_lists_and_bytes(sales, tmp_path):
    sales.assign(tags=[[1, 2]] * 40, blob=b"\xff").to_parquet(tmp_path / "a.parquet")
    assert_same(read(tmp_path / "a.parquet")[0][list(sales)], sales)


@pytest.mark.parametrize(
    "names",
    [["1985", "1986", "1988"], ["2020-11", "2020-12", "2021-01"], list(map(str, range(12)))],
)
def test_a_header_may_be_years_or_months(tmp_path, names):
    pd.DataFrame(np.ones((3, len(names))), columns=names).to_csv(tmp_path / "a.csv", index=False)
    assert list(read(tmp_path / "a.csv")[0]) == names


def test_of_two_full_rows_the_header_is_the_one_with_the_target(sales, sales_file):
    sales_file.write_text("When,Where,Land,Land,Money\n" + sales_file.read_text())
    assert_same(read(sales_file)[0], sales)


def test_another_column_settles_the_order_of_dates(sales, sales_file):
    sales.insert(0, "listed", sales.sold.dt.to_period("M").dt.to_timestamp())
    sales.to_csv(sales_file, index=False, date_format="%m/%d/%Y")
    assert_same(read(sales_file)[0], sales)


def test_one_doubtful_number_among_words_needs_no_option(read_cells):
    cells = ["small", "large", "medium", "1,234"] * 3
    assert list(read_cells(cells, ";")) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["40", "-999", "260", "85"],
        ["1", "-99", "2", "5"] * 9,
        ["-12.5", "-999.9", "30.1", "4"],
        ["120", "-9", "85", "60"] * 2,
        ["1", "99", "2", "5"] * 9,
        ["120", "9999", "85", "60"],
    ],
)
def test_a_code_of_nines_could_be_a_gap(read_cells, cells):
    with pytest.raises(InputError, match=rf"or a gap \(add --gaps {cells[1]}\)"):
        read_cells(cells, gaps=["NA"])
    assert read_cells(cells, gaps=[cells[1]]).isna().tolist() == [c == cells[1] for c in cells]
    assert read_cells(cells, gaps=[""]).tolist() == list(map(float, cells))


@pytest.mark.parametrize(
    "cells",
    [
        ["199", "299", "999"],
        ["0", "9", "19", "99", "999"],
        ["-99", "-120", "40"],
        ["-9", "-1", "12"],
        ["18", "99", "70", "99"],
        ["-999", "-999"],
        ["-8", "0", "45", "120"],
        ["92", "95", "99"] * 3,
    ],
)
def test_nines_that_are_like_the_other_values_are_numbers(read_cells, cells):
    assert read_cells(cells).tolist() == list(map(float, cells))


@pytest.mark.parametrize(
    "more", [["date,,ha,%,USD"], ["When?,Where?,How big?,How steep?,How dear?", "Q1,Q2,Q3,Q4,Q5"]]
)
def test_units_and_questions_under_the_header_are_skipped(sales, sales_file, more):
    header, *rows = sales_file.read_text().splitlines()
    sales_file.write_text("\n".join([header, *more, *rows]))
    frame, notes = read(sales_file)
    assert_same(frame, sales)
    assert notes == [f"Skipped more of the header: row {2 + n}." for n in range(len(more))]


def test_a_slip_in_the_first_row_is_not_a_header(sales):
    with pytest.raises(InputError, match="row 1 has 'steep'"):
        read(sales.assign(slope=sales.slope.astype(object).mask(sales.index == 0, "steep")))


def test_bands_in_the_first_rows_are_not_a_header():
    bands = {"kids": ["3+", "2", "1", "0"] * 10, "rooms": ["4+", "1", "2", "3"] * 10}
    frame = pd.DataFrame(bands).assign(price=["high", "low"] * 20)
    assert len(read(frame)[0]) == len(read(frame.sort_values("kids", ascending=False))[0]) == 40


def test_rows_with_only_a_class_are_data(tmp_path):
    (path := tmp_path / "a.csv").write_text("price,a,b,c\n" + "not ill,,,\nill,x,,x\n" * 20)
    assert len(read(path)[0]) == 40


@pytest.mark.parametrize("gaps", [["-99"], ["", "NA"]])
def test_either_answer_about_a_code_leaves_other_gaps_alone(gaps):
    frame = pd.DataFrame({"x": [1, 2, -99, 4, 3] * 8, "price": [*["a", "b"] * 19, "NA", "NA"]})
    assert read(frame, gaps=gaps)[0].price.isna().sum() == 2


@pytest.mark.parametrize("unit", ["sq. ft.", "кв. м", "руб."])
def test_a_unit_may_be_abbreviated_in_any_script(read_cells, unit):
    assert read_cells([f"117.5 {unit}", ":", f"80 {unit}"]).dropna().tolist() == [117.5, 80]


def test_dates_as_they_are_written_in_east_asia(read_cells):
    assert read_cells(["2024年2月3日", "2024年11月"]).tolist() == [
        pd.Timestamp("2024-02-03"),
        pd.Timestamp("2024-11-01"),
    ]


def test_labels_that_are_written_once_for_their_rows_are_pointed_out(sales, sales_file):
    sales = sales.sort_values("region")
    sales.assign(region=sales.region.mask(sales.region.duplicated())).to_csv(sales_file)
    assert "fill them in" in read(sales_file)[1][0]


def test_typed_durations_are_seconds(sales, tmp_path):
    sales.assign(wait=pd.to_timedelta(range(40), "min")).to_parquet(tmp_path / "a.parquet")
    assert list(read(tmp_path / "a.parquet")[0].wait) == list(range(0, 2400, 60))


def test_a_frame_with_no_rows_is_refused(sales):
    with pytest.raises(InputError, match="no rows"):
        read(sales[:0])


def test_an_infinite_number_is_refused(sales):
    with pytest.raises(InputError, match="row 3 has inf"):
        read(sales.assign(slope=sales.slope.mask(sales.index == 2, np.inf)))


def test_footnotes_may_be_alike(sales, sales_file):
    sales_file.write_text(sales_file.read_text() + "Note 1: in euros\nNote 2: in euros\n")
    assert_same(read(sales_file)[0], sales)


def test_ruled_lines_and_fences_are_not_rows(sales, sales_file):
    header, rows = sales_file.read_text().split("\n", 1)
    sales_file.write_text(f"```\n{header}\n---,---,---,---,---\n{rows}```\n")
    assert_same(read(sales_file)[0], sales)


def test_a_code_of_nines_in_the_target_could_be_a_gap(sales):
    with pytest.raises(InputError, match=r"'price' could be a value .* or a gap .*--gaps -999"):
        read(sales.assign(price=sales.price.mask(sales.index < 3, -999)))


def test_last_rows_with_only_a_target_are_not_footnotes(sales, sales_file):
    sales[["price"]].assign(acres=sales.acres[:30]).to_csv(sales_file, index=False)
    assert list(read(sales_file)[0].price) == list(sales.price)


@pytest.mark.parametrize("label", ["Total", "South Total", "SUBTOTAL"])
def test_rows_labelled_as_totals_that_do_not_add_up_are_asked_about(sales, label):
    labelled = sales.assign(region=sales.region.replace("South", label))
    with pytest.raises(InputError, match=f"'{label}' in column 'region' could mark totals"):
        read(labelled)
    assert len(read(labelled, categories=["region"])[0]) == len(sales)


def test_one_of_a_thousand_firms_may_be_called_total():
    firms = pd.DataFrame({"firm": ["Total", *(f"Firm {n}" for n in range(1000))]})
    assert len(read(firms.assign(price=np.random.default_rng(0).normal(size=1001)))[0]) == 1001


@pytest.mark.parametrize("word", ["Inf", "unsold", "<0.5"])
@pytest.mark.parametrize("times", [10, 30, 300])
@pytest.mark.parametrize("name", ["price", "acres", "sold"])
def test_one_word_however_common_does_not_turn_many_values_into_labels(sales, word, times, name):
    more = sales.sample(times, replace=True, random_state=0).assign(**{name: word})
    table = pd.concat([sales.astype(str), more.astype(str)])
    with pytest.raises(InputError, match=f"'{name}' holds .* row 41 has '{word}'"):
        read(table)
    assert read(table, gaps=[word])[0][name].dropna().tolist() == sales[name].tolist()


@pytest.mark.parametrize(
    "write",
    [
        lambda table: table.to_csv(sep=" ", index=False),
        lambda table: table.to_csv(sep=" ", index_label=False, quoting=2),  # R's write.table
        lambda table: table.to_string(index=False).replace("\n", "  \n"),
    ],
)
def test_spaces_separate_columns_where_nothing_else_does(sales, sales_file, write):
    sales["region"] = sales.region.str.replace(" ", "-")
    sales_file.write_text(write(sales.astype({"sold": str})))
    assert_same(read(sales_file)[0][list(sales)], sales)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x y price  \n1 2 3  \n4   6  \n7 8 9  \n", "row 3 has 2 cells"),
        ("region price\nNorth 1\nFar East 2\nSouth 3\n", "row 3 has 3 cells"),
        ("price area\n7 20 ha\n7 30 ha\n9 40 ha\n", "row 2 has 3 cells"),
        ("price area\n7 20 ha\n8 30 ha\n9 40 ha\n", "row 2 has 3 cells"),
    ],
)
def test_a_blank_or_a_space_among_spaces_shifts_no_cell(sales_file, text, message):
    sales_file.write_text(text)
    with pytest.raises(InputError, match=message):
        read(sales_file)
