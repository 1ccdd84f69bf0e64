"""All that a spreadsheet holds is used, named in a warning, or refused with its true cause."""

import csv
import io
import re
from dataclasses import replace

import openpyxl
import pytest

from kippelino_sim.files.decks import load_deck
from kippelino_sim.model.deck import BoardStock, DiscStock, Plate
from tests.files.samples import DECKS, refusal, repacked, written

CLEAN = load_deck(DECKS / "clean.csv")
TEXT = (DECKS / "clean.csv").read_text()
HEADER, OAK, ELM, ASH = TEXT.splitlines()


def sheet(folder, *lines):
    return written(folder, "clean.csv", "\n".join(lines) + "\n")


def workbook(folder, change=lambda book: None, text=TEXT):
    book = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(text)):
        book.active.append([float(cell) if re.fullmatch(r"-?[\d.]+", cell) else cell for cell in row])
    change(book)
    book.save(folder / "clean.xlsx")
    return folder / "clean.xlsx"


def assert_clean(path, *warnings):
    deck = load_deck(path)
    assert replace(deck, name="clean") == CLEAN
    assert len(deck.warnings) == len(warnings), deck.warnings
    for found, wanted in zip(deck.warnings, warnings, strict=True):
        assert wanted in found


def scaled(row, unit_mm):
    name, raven, *numbers = row.split(",")
    return ",".join([name, raven, *(f"{float(number) / unit_mm:.12g}" for number in numbers)])


@pytest.mark.parametrize(
    "name",
    [
        *(
            "second-table-reordered.csv",
            "cm-header.csv",
            "de-headers.csv",
            "de-colours.csv",
            "units-dash.csv",
        ),
        *("merged-header.xlsx", "merged-header.ods"),
    ],
)
def test_these_read_as_the_clean_file(name):
    assert_clean(DECKS / name)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("open-quote.csv", r'^row 4: a quote \("\) is not closed'),
        ("formula-row.xlsx", "row 5, column board: holds a formula that was never calculated; open the file"),
        ("formula-uncached.xlsx", "row 2, column red_x: holds a formula that was never calculated"),
        ("notes-decimal-comma.csv", '^row 2: the number -14 stands in the column "notes".*decimal comma'),
        ("two-sheets-id.xlsx", '^the sheets "Sheet" and "v2 final" both hold a deck'),
        ("two-sheets-id.ods", '^the sheets "Sheet" and "v2 final" both hold a deck'),
    ],
)
def test_these_are_refused(name, message):
    assert re.search(message, refusal(load_deck, DECKS / name))


@pytest.mark.parametrize(
    ("name", "ids", "warning"),
    [
        ("five-colours.csv", ("1", "2"), 'row 1: the columns "purple_x" and "purple_y" are not used'),
        (
            "commented-row.csv",
            CLEAN.ids,
            'row 5: "# old, red+green, -30.5, 15" is commented out, so it is not used',
        ),
    ],
)
def test_these_warn(name, ids, warning):
    deck = load_deck(DECKS / name)
    assert (deck.ids, deck.warnings) == (ids, (warning,))


def test_a_strict_workbook():
    assert load_deck(DECKS / "strict.xlsx").boards[0].spots_mm == (
        (-30.5, 15),
        (28, 12),
        (-12, -16),
        (31, -14),
    )


@pytest.mark.parametrize("name", ["formula-calculated.xlsx", "formula-row.ods"])
def test_formulas_that_libreoffice_calculated(name):
    board = load_deck(DECKS / name).boards[3]
    assert (board.id, board.raven, board.spot_mm("blue")) == ("4", ("red", "green"), (20, 12.5))


def test_mass_and_thickness_columns(tmp_path):
    assert {(each.mass_g, each.thickness_mm) for each in load_deck(DECKS / "mass-col.csv").boards} == {
        (9.5, 2)
    }
    lines = [f"Gewicht (kg),{HEADER},Dicke [cm]", f"0.002,{OAK},0.04", f",{ELM},-", f"3 g,{ASH},0.5 mm"]
    deck = load_deck(sheet(tmp_path, *lines))
    assert [(each.mass_g, each.thickness_mm) for each in deck.boards] == [(2, 0.4), (None, None), (3, 0.5)]
    assert "no unit is named for red_x, red_y" in deck.warnings[0]


@pytest.mark.parametrize("name", ["friction-row.csv", "friction-row.ods"])
def test_measurement_rows(name):
    deck = load_deck(DECKS / name)
    assert deck == replace(CLEAN, name="friction-row", friction=0.8, disc=DiscStock(diameter_mm=20))
    assert deck.warnings == ()


@pytest.mark.parametrize(
    ("row", "change"),
    [
        ("Friction:,0.3,,,", {"friction": 0.3}),
        ("disc diameter 18 mm", {"disc": DiscStock(diameter_mm=18)}),
        ("friction = 0.3", {"friction": 0.3}),
        (',,Reibung,"0,3",# on oak', {"friction": 0.3}),
        ("friction,0.3,disc.mass,0.6 g", {"friction": 0.3, "disc": DiscStock(mass_g=0.6)}),
        ("Disc diameter (cm),1.8", {"disc": DiscStock(diameter_mm=18)}),
        ("disk diameter,cm,1.8", {"disc": DiscStock(diameter_mm=18)}),
        ("Scheibenhöhe,0.25,inch", {"disc": DiscStock(height_mm=6.35)}),
        ("board size,90,60", {"board": BoardStock(size_mm=(90, 60))}),
        ("card size,9 x 6 cm", {"board": BoardStock(size_mm=(90, 60))}),
        ("board width,60", {"board": BoardStock(size_mm=(87, 60))}),
        ("thickness,0.4", {"board": BoardStock(thickness_mm=0.4)}),
        ("board mass,2", {"board": BoardStock(mass_g=2)}),
        ("corner_radius,0", {"board": BoardStock(corner_radius_mm=0)}),
        ("spot diameter,12", {"board": BoardStock(spot_diameter_mm=12)}),
        ("plate marks,-20,0,20,1", {"plate": Plate(marks_mm=((-20, 0), (20, 1)))}),
        ("name,Autumn 2", {"name": "Autumn 2"}),
    ],
)
@pytest.mark.parametrize("is_below", [False, True])
def test_a_measurement_however_it_is_typed(tmp_path, row, change, is_below):
    deck = load_deck(sheet(tmp_path, *([TEXT, row] if is_below else ["My deck", row, TEXT])))
    assert (deck, deck.warnings) == (replace(CLEAN, **change), ())


@pytest.mark.parametrize(
    ("head", "unit_mm"),
    [
        (re.sub("(_[xy])", r"\1 (in)", HEADER), 25.4),
        (re.sub("(_[xy])", r'\1 ["]', HEADER), 25.4),
        (re.sub("(_[xy])", r"\1_inches", HEADER), 25.4),
        (re.sub("(_[xy])", r"\1 in cm", HEADER), 10),
        (HEADER + "\n," + ",(cm)" * 8, 10),
        (HEADER + "\nunit," + ",Zoll" * 8, 25.4),
        ("units,cm\n" + HEADER, 10),
        (",,Rot (cm),,Grün (cm),,Blau (cm),,Gelb (cm)\nKarte,Rabe" + ",x,y" * 4, 10),
        ("board,raven,red,red,green,green,blue,blue,yellow,yellow\n," + ",x (cm),y (cm)" * 4, 10),
    ],
)
def test_a_header_names_its_unit(tmp_path, head, unit_mm):
    deck = load_deck(sheet(tmp_path, head, *(scaled(row, unit_mm) for row in (OAK, ELM, ASH))))
    assert deck.warnings == ()
    for board, clean in zip(deck.boards, CLEAN.boards, strict=True):
        assert sum(board.spots_mm, ()) == pytest.approx(sum(clean.spots_mm, ()), abs=1e-9)


@pytest.mark.parametrize(
    ("lines", "warnings"),
    [
        (["Autumn deck", "# second try", f"{HEADER},Notes", f'{OAK},"two\nlines"', ELM, f"{ASH},odd"], []),
        (
            [HEADER, OAK, "", "Hard", HEADER, ELM, "-,-,-", ASH],
            ['row 4: "Hard" is not used; start a note with #'],
        ),
        (["Size 2 deck", TEXT], ['row 1: "Size 2 deck" is not used']),
        (["All in cm", TEXT], ['row 1: "All in cm" is not used']),
        (["fricton,0.3", TEXT], ['row 1: "fricton, 0.3" is not used; did you mean "friction"?']),
        (["# friction,0.3", TEXT], ['row 1: "# friction, 0.3" is commented out']),
        (["friction,0.35,dry", TEXT], ['row 1: "dry" is not used']),
        ([OAK.replace("oak", "yew"), TEXT], ["is not used, as no whole header stands above it"]),
        ([HEADER, OAK, f"#{ELM}", ELM, ASH, "Measured on Monday"], ['row 3: "#elm', 'row 6: "Measured on']),
        (
            [f"{HEADER},density,empty", f"{OAK},0.7,", f"{ELM},0.7,", f"{ASH},0.6,"],
            ['the column "density" is not'],
        ),
        (
            [f"{HEADER},red_x (cm)", f"{OAK},-3.05", f"{ELM},-2.5", f"{ASH},-2.2"],
            ['is not used, as "red_x" is'],
        ),
        ([line.replace(",", ";") for line in (HEADER, f"{OAK},,x", ELM, ASH)], ["column 12 has no heading"]),
        (
            [f"{HEADER},notes", f"{OAK},3", f"{ELM},", f"{ASH},"],
            ['"notes" is not used', "row 2: the number 3"],
        ),
        (
            [line.replace(",", ";") for line in (HEADER, OAK + "," * 300 + "x", ELM, ASH)],
            ["after the first 200"],
        ),
    ],
)
def test_what_is_left_out_is_named(tmp_path, lines, warnings):
    assert_clean(sheet(tmp_path, *lines), *warnings)


def test_ids_may_all_start_with_a_hash(tmp_path):
    deck = load_deck(sheet(tmp_path, HEADER, OAK.replace("oak", "#1"), ELM.replace("elm", "#2")))
    assert (deck.ids, deck.warnings) == (("#1", "#2"), ())


SPLIT = ELM.replace("25.5", "25,5").replace("-18", "18")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["friction,0,3", TEXT], "row 1, friction: takes 1 number, not 2; if a comma marks decimals"),
        (["friction,30", TEXT], "row 1, friction: must be from 0 to 10"),
        (["disc mass,3,cm", TEXT], "row 1, disc.mass: is not measured in a unit of length"),
        (["friction,0.3", "Friction,0.4", TEXT], "row 2: friction is already given in row 1"),
        ([HEADER.replace("red_x", "red_x (px)"), OAK, ELM], '"red_x (px)" names a unit that is not read'),
        ([HEADER, OAK, "," + ",cm" * 8, ELM], 'row 3: the column "red_x" is given two units'),
        ([TEXT, HEADER.replace("blue_x", "bleu_x"), OAK], 'row 6: the column "blue_x" is missing'),
        ([f"{HEADER},mass", f"{OAK},heavy", ELM], 'row 2, column mass: must be a number in g, not "heavy"'),
        ([f"{HEADER},notes", OAK, SPLIT], "row 3: the number 18 stands in the column"),
        ([f"{HEADER},by", f"{OAK},Ann", SPLIT, ASH], "row 3: the number 18 stands in the column"),
        ([f"{HEADER},notes", f"{OAK},", f"{SPLIT}.5,"], "row 3: has 12 cells under 11 headings"),
        ([f"{HEADER},mass", f"{OAK},1,7", ELM], "row 2: has 12 cells under 11 headings"),
        ([f"{HEADER},notes", f'{OAK},"a', ELM, f'{ASH},b"', ASH.replace("ash", "yew")], "row 2: a quote"),
        ([HEADER, OAK, ELM.replace("elm", "#REF!"), ASH], "row 3, column board: holds the error #REF!"),
        ([HEADER, OAK, ELM, "old ash,red+blue"], "row 4, column red_x: is empty"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, lines, message):
    assert message in refusal(load_deck, sheet(tmp_path, *lines))


def test_a_decimal_comma_that_may_have_filled_the_mass(tmp_path):
    (warning,) = load_deck(sheet(tmp_path, f"{HEADER},mass", OAK, SPLIT)).warnings
    assert warning.startswith('row 3: the number 18 stands in the column "mass"')


def test_other_sheets_are_named(tmp_path):
    def add_sheets(book):
        book.create_sheet("Sizes").append(["friction", 0.3])
        book.create_sheet("Notes").append(["For people"])
        book.create_sheet("Blank")
        book.copy_worksheet(book.active).sheet_state = "hidden"

    path = workbook(tmp_path, add_sheets)
    assert_clean(path, 'the sheet "Sizes" is not read', 'the hidden sheet "Sheet Copy" is not read')


def test_a_mass_merged_over_rows_is_that_of_each(tmp_path):
    text = "\n".join([f"{HEADER},mass", f"{OAK},2", ELM, ASH])
    deck = load_deck(workbook(tmp_path, lambda book: book.active.merge_cells("K2:K3"), text))
    assert [board.mass_g for board in deck.boards] == [2, 2, None]


def test_a_board_far_below_the_others_is_not_lost(tmp_path):
    path = workbook(tmp_path, lambda book: book.active.cell(9000, 1, "yew"))
    assert "5,000 rows" in refusal(load_deck, path)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("formula-uncached.xlsx", rb"<v />", b"<v>0</v>"),  # as XlsxWriter leaves them
        ("formula-row.ods", rb'(table:formula="[^"]*")[^>]*>.*?</table:table-cell>', rb"\1/>"),
    ],
)
def test_other_formulas_that_were_never_calculated(tmp_path, name, old, new):
    path = written(tmp_path, name, repacked(DECKS / name, lambda xml: re.sub(old, new, xml)))
    assert "never calculated" in refusal(load_deck, path)


def test_formulas_that_give_nothing_or_are_not_needed(tmp_path):
    path = workbook(tmp_path, text="\n".join([f"{HEADER},sum", f"{OAK},=C2+D2", ELM, ASH, '=""']))
    empty = repacked(path, lambda xml: xml.replace(b'<c r="A5">', b'<c r="A5" t="str">'))
    assert_clean(written(tmp_path, "clean.xlsx", empty), 'the column "sum" is not used')


def test_a_workbook_with_styles_that_openpyxl_refuses(tmp_path):
    odd = repacked(workbook(tmp_path), lambda xml: xml.replace(b'<family val="2"', b'<family val="34"'))
    with pytest.raises(ValueError, match="stylesheet"):
        openpyxl.load_workbook(io.BytesIO(odd))
    assert_clean(written(tmp_path, "clean.xlsx", odd))


def test_a_hidden_sheet_in_an_ods(tmp_path):
    def hide_first(xml):
        style = b'<style:style style:name="h"><style:table-properties table:display="false"/></style:style>'
        xml = xml.replace(b"<office:automatic-styles>", b"<office:automatic-styles>" + style)
        return re.sub(rb'(table:name="Sheet" table:style-name=")\w+', rb"\1h", xml)

    path = written(tmp_path, "clean.ods", repacked(DECKS / "two-sheets-id.ods", hide_first))
    assert_clean(path, 'the hidden sheet "Sheet" is not read')


@pytest.mark.parametrize(
    ("name", "friction"),
    [("friction-beside-header.csv", 0.3), ("thousands-mg.csv", 0.35), ("unit-in-number-format.xlsx", 0.35)],
)
def test_masses_and_friction_as_designers_saved_them(name, friction):
    deck = load_deck(DECKS / name)
    assert ([board.mass_g for board in deck.boards], deck.friction) == ([1.75, 1.5, 1.625], friction)
    assert deck.warnings == ()


BOTH = {"friction": 0.3, "disc": DiscStock(diameter_mm=18)}
UPPER = ",,Red,,Green,,Blue,,Yellow,"
LOWER = "board,raven" + ",x,y" * 4


@pytest.mark.parametrize(
    ("lines", "change"),
    [
        ([f"{HEADER},friction: 0.3,disc diameter (cm),1.8", OAK, ELM, ASH], BOTH),
        ([f"{HEADER},,friction,0.3", f"{OAK},,disc diameter,18,mm", ELM, ASH], BOTH),
        ([f"friction,0.3,,{HEADER}", f"disc diameter,18,,{OAK}", f",,,{ELM}", f",,,{ASH}"], BOTH),
        ([f"{HEADER},,Setting,Value", f"{OAK},,friction,0.3", ELM, ASH, "," * 11 + "disc diameter,18"], BOTH),
        ([f"{UPPER},,friction,0.3", f"{LOWER},,disc diameter,18", OAK, ELM, ASH], BOTH),
        ([f"{HEADER},friction,disc diameter", f"{OAK},0.3,18", f"{ELM},,18", f"{ASH},,18"], BOTH),
        (["My deck,,friction,0.3,,disc diameter,18", TEXT], BOTH),
        (["friction,disc diameter", "0.3,18", TEXT], BOTH),
        ([TEXT, "friction,,disc diameter", "0.3,,18"], BOTH),
        (
            [f"{HEADER},,thickness,0.4", f"{OAK},,mass,2", ELM, ASH],
            {"board": BoardStock(thickness_mm=0.4, mass_g=2)},
        ),
        ([f"{HEADER},,name,Autumn", OAK, ELM, ASH], {"name": "Autumn"}),
        ([f"{HEADER},,unit,cm", *(scaled(row, 10) for row in (OAK, ELM, ASH))], {}),
        ([f"{HEADER},notes", f"{OAK},friction 0.3", ELM, ASH], {}),
    ],
)
def test_a_measurement_wherever_it_stands(tmp_path, lines, change):
    for path in (sheet(tmp_path, *lines), workbook(tmp_path, text="\n".join(lines))):
        deck = load_deck(path)
        assert (deck, deck.warnings) == (replace(CLEAN, **change), ())


@pytest.mark.parametrize(
    ("beside", "warning"),
    [
        ("fricton,0.3", 'did you mean "friction"?'),
        ("friction,n/a", '"friction, n/a" is not used'),
        ("all in cm", '"all in cm" is not used'),
        ("disc,diameter,18", '"disc, diameter, 18" is not used'),
        ("plate,width,90", '"plate, width, 90" is not used'),
        ("disc,mass,0.6", "0.6"),
    ],
)
def test_what_is_not_understood_beside_the_header_is_named(tmp_path, beside, warning):
    assert_clean(sheet(tmp_path, f"{HEADER},,{beside}", OAK, ELM, ASH), warning)


def weighed(folder, unit, mass, decimal_mark):
    lines = [line.replace(",", ";").replace(".", decimal_mark) for line in (HEADER, OAK, ELM)]
    return sheet(folder, f"{lines[0]};mass ({unit})", f"{lines[1]};{mass}", lines[2])


@pytest.mark.parametrize(
    ("unit", "mass", "decimal_mark"),
    [
        *(("mg", mass, ".") for mass in ("1,750", "1,750.0", "1 750", "1'750", "1’750.00", "1\u202f750")),
        *(("mg", mass, ",") for mass in ("1.750", "1.750,00", "1\xa0750,0")),
        ("g", "1,750 mg", "."),
        ("g", "1.750", "."),
        ("g", "1,750", ","),
        ("kg", "0,00175", "."),
    ],
)
def test_thousands_and_decimals(tmp_path, unit, mass, decimal_mark):
    assert load_deck(weighed(tmp_path, unit, mass, decimal_mark)).boards[0].mass_g == 1.75


@pytest.mark.parametrize(
    ("unit", "mass", "decimal_mark"),
    [("mg", "1.750", "."), ("mg", "1,750", ","), ("g", "1,750", "."), ("g", "1.750", ",")],
)
def test_a_mark_that_may_part_thousands_or_decimals_is_refused(tmp_path, unit, mass, decimal_mark):
    message = refusal(load_deck, weighed(tmp_path, unit, mass, decimal_mark))
    assert f'row 2, column mass: "{mass}" is ambiguous' in message


def test_thousands_in_a_measurement(tmp_path):
    deck = load_deck(sheet(tmp_path, 'board mass,"1,750 mg"', "plate size,1 200,56", TEXT))
    assert (deck.board.mass_g, deck.plate.size_mm) == (1.75, (1200, 56))


def formatted(folder, cell, value, number_format):
    def change(book):
        book.active[cell] = value
        book.active[cell].number_format = number_format

    return workbook(folder, change, "\n".join([f"{HEADER},mass", f"{OAK},1.75", ELM, ASH, "disc height,4"]))


@pytest.mark.parametrize(
    ("cell", "value", "number_format"),
    [
        ("K2", 1750, r"#,##0\ \m\g"),
        ("K2", 1750, '0.00," g"'),
        ("K2", 1750, '[<1000]0" mg";0.00," g"'),
        ("K2", 1750, "#,##0 [$mg-407]"),
        ("K2", 0.00175, 'General" kg"'),
        ("K2", 1.75, "0.00E+00"),
        ("C2", -3.05, '0.0" cm"_);[Red](0.0" cm")'),
        ("C2", -30.5, "#,##0.00_);(#,##0.00)"),
        ("B5", 4 / 25.4, r"0.00\""),
    ],
)
def test_a_unit_in_a_number_format(tmp_path, cell, value, number_format):
    deck = load_deck(formatted(tmp_path, cell, value, number_format))
    read = (deck.boards[0].mass_g, deck.boards[0].spot_mm("red")[0], deck.disc.height_mm)
    assert (read, deck.warnings) == (pytest.approx((1.75, -30.5, 4)), ())


@pytest.mark.parametrize("unit", ["lb", "mm"])
def test_a_number_format_with_another_unit_is_refused(tmp_path, unit):
    assert f'format shows "{unit}"' in refusal(load_deck, formatted(tmp_path, "K2", 2, f'0" {unit}"'))


def test_number_formats_outlive_styles_that_openpyxl_refuses(tmp_path):
    path = formatted(tmp_path, "K2", 1750, '0" mg"')
    odd = repacked(path, lambda xml: xml.replace(b'<family val="2"', b'<family val="34"'))
    assert load_deck(written(tmp_path, "clean.xlsx", odd)).boards[0].mass_g == 1.75


@pytest.mark.parametrize(
    ("value", "text"), [(2.04, "2,0 cm"), (20.4, "20 mm"), (20400, "20.4 mm"), (20.4, "20")]
)
def test_a_unit_in_a_number_format_of_an_ods(tmp_path, value, text):
    def change(xml):
        return re.sub(
            rb'office:value="20"([^>]*>\s*<text:p>)20<', rf'office:value="{value}"\g<1>{text}<'.encode(), xml
        )

    path = written(tmp_path, "clean.ods", repacked(DECKS / "friction-row.ods", change))
    assert load_deck(path).disc.diameter_mm == 20.4
