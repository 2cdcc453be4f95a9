import gzip
import io

import openpyxl
import pytest

from cellocate.compartments import COMPARTMENTS
from cellocate.errors import InputError
from cellocate.io import labels
from cellocate.io.tables import Kind, open_table

CLEAN = "id,location\n1e96,nucleus|cytoplasm\n007,cell_membrane\nNA,Cilium\n"
EXPECTED = {"1e96": ("nucleus", "cytoplasm"), "007": ("cell_membrane",), "NA": ("Cilium",)}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "labels.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return {id: label.locations for id, label in labels.read(path, **options).items()}

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        'Table S1; "locations, by id\n\n' + CLEAN,
        CLEAN + CLEAN,
        CLEAN.replace("id,location", '"# Protein ID","Subcellular Location"'),
        CLEAN.replace("cell_membrane", "Cell Membrane"),
        CLEAN.replace("nucleus|cytoplasm", '"Nucleus, Cytoplasm"'),
        CLEAN.replace("nucleus|cytoplasm", '"Nucleus\nCytoplasm"'),
        CLEAN.replace("nucleus|cytoplasm", "nucleus\n1e96,cytoplasm;nucleus"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=lambda content: "",
)
def test_tables_as_people_save_them(read, content):
    assert read(content) == EXPECTED


def test_a_column_for_each_compartment(read):
    table = ";ACC;Membrane;Nucleus;Lysosome/Vacuole\n0;a;1;1,0;0\n1;b;1;TRUE;1.0E+00\n2;c;1;;0.0\n"
    assert read(table) == {"a": ("nucleus",), "b": ("nucleus", "lysosome_vacuole"), "c": ()}


def test_a_missing_location_is_not_a_class(read):
    assert read("id,location\na,\nb,N/A\nc\n") == {"a": (), "b": (), "c": ()}


@pytest.mark.parametrize("format", ["tsv", "csv", "xlsx", "parquet"])
def test_our_own_output_reads_back(tmp_path, format):
    ids = ["=1+1", "'-a", "'b", 'c\t"d",\ne', "β"]
    columns = {"id": Kind.TEXT, "locations": Kind.TEXTS, "nucleus": Kind.FLOAT}
    with open_table(tmp_path / "out", columns, format) as table:
        table.write({"id": id, "locations": ["nucleus", "plastid"], "nucleus": 0.7} for id in ids)
    assert labels.read(tmp_path / "out") == dict.fromkeys(
        ids, labels.Label(("nucleus", "plastid"), None)
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "expected a header"),
        ("a,nucleus\n", "expected a header"),
        ("title\nid,location\na,nucleus,cytoplasm\n", "line 3: 3 values under 2 headings"),
        ("id,location\n,nucleus\n", "line 2: the id is empty"),
        ('id,location\na,"nucleus\nb,plastid\n', "unexpected end of data"),
        ("id,nucleus\na,0.7\n", "line 2: expected 0 or 1 under nucleus, but found '0.7'"),
        ("id,location,seq\na,nucleus,MK\na,plastid,MR\n", "line 3: a appears again"),
        (b"PK\x03\x04 cut short", "it is not a workbook"),
        (b"PAR1 cut short", "Parquet data is damaged"),
        (CLEAN.encode("utf-16"), "save it as CSV or TSV in UTF-8"),
    ],
)
def test_what_could_be_misread_is_refused(read, content, message):
    with pytest.raises(InputError, match=f"labels.csv: .*{message}"):
        read(content)


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_workbook_with_a_title_numbers_and_merged_cells(read):
    rows = [
        ["Table S1"],
        [],
        [None, "ID", "Label"],
        [None, "1e96", 1],
        [None, 42],
        [None, "007", 0],
    ]
    content = workbook(about=[["Read me"]], data=rows, merge="C4:C5")
    assert read(content) == {"1e96": ("1",), "42": ("1",), "007": ("0",)}


def test_two_sheets_of_labels_are_ambiguous(read):
    rows = [["id", "location"], ["a", "nucleus"]]
    with pytest.raises(InputError, match="the sheets train, test all hold"):
        read(workbook(train=rows, test=rows))


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["ER resident", "er_Resident ", "Other", "OTHER"], ["ER resident"] * 2 + ["Other"] * 2),
        (["1", "1.0", "0,0", "0"], ["1", "1", "0", "0"]),
        (["+", "-", "ER+", "ER-"], ["+", "-", "ER+", "ER-"]),
        (["none", "NA", "-", "SP"], ["none", None, None, "SP"]),
    ],
)
def test_a_named_column_holds_any_classes(read, cells, classes):
    rows = "".join(f"p{i};nucleus;{cell}\n" for i, cell in enumerate(cells))
    found = read("id;location;My Kind\n" + rows, column="my_kind")
    assert list(found.values()) == [(name,) if name else () for name in classes]


@pytest.mark.parametrize("cell", ["['a b', 'c']", "['a b' 'c']", "('a b', 'c')", 'c("a b", "c")'])
def test_a_data_frames_lists_are_several_classes(read, cell):
    assert read(f"id\tlabel\nx\t{cell}\ny\t[]\n") == {"x": ("a b", "c"), "y": ()}


def test_two_numbered_classes_are_not_taken_for_a_decimal(read):
    assert read("id;label\nx;[1, 0]\ny;0,2\n") == {"x": ("1", "0"), "y": ("0", "2")}
    with pytest.raises(InputError, match="'1,0' may be one class or two"):
        read("id;label\nx;1,0\ny;0,2\n")


def test_further_columns(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,label,Fold\na,x,1.0\na,y,\nb,x,2\nc,x,NA\n")
    assert [x.extra for x in labels.read(path, extra=["fold"]).values()] == [
        {"fold": "1"},
        {"fold": "2"},
        {"fold": ""},
    ]
    with pytest.raises(InputError, match="no column 'group', only id, label, Fold"):
        labels.read(path, extra=["group"])
    with pytest.raises(InputError, match="'kind' column, but found only id, label, Fold"):
        labels.read(path, column="kind")
    with pytest.raises(InputError, match="only a UniProt export"):
        labels.read(path, experimental=True)
    path.write_text("id,label,fold\na,x,1\na,y,2\n")
    with pytest.raises(InputError, match="line 3: a appears again with another fold"):
        labels.read(path, extra=["fold"])


SEEN = "{ECO:0000269|Ref.4, ECO:0000305}"
# A cell, its compartments, and those that an experiment showed.
UNIPROT = [
    (f"Nucleus, nucleolus {SEEN}. Cytoplasm, cytosol.", "nucleus cytoplasm", "nucleus"),
    (f"Lysosome membrane; Lipid-anchor {SEEN}; Cytoplasmic side.", "lysosome_vacuole", ""),
    (f"Secreted {SEEN}. Note=Not here. Nucleus {SEEN}.", "extracellular", "extracellular"),
    (f"Peroxisome.; SUBCELLULAR LOCATION: [Isoform [b] 2]: Nucleus {SEEN}.", "peroxisome", ""),
    (f"[Isoform 2]: Nucleus {SEEN}.", "", ""),
    (f"Cytoplasmic vesicle {SEEN}. Host nucleus. Membrane.", "", ""),
    ("Cell projection, cilium membrane. Plastid, a new part.", "cell_membrane plastid", ""),
    ("Note=Nucleus.", "", ""),
]


def test_a_uniprot_export(tmp_path):
    rows = (f"P{i}\tSUBCELLULAR LOCATION: {cell}\n" for i, (cell, *_) in enumerate(UNIPROT))
    (path := tmp_path / "a.tsv").write_text("Entry\tSubcellular location [CC]\n" + "".join(rows))
    every, shown = labels.read(path), labels.read(path, experimental=True)
    for found, column in ((every, 1), (shown, 2)):
        assert [" ".join(x.locations) for x in found.values()] == [row[column] for row in UNIPROT]
    assert every.warnings == (
        "UniProt entries located only by isoform or chain: 1 (first P4)",
        "UniProt locations outside the ten compartments: 3 "
        "(Cytoplasmic vesicle: 1; Host nucleus: 1; Membrane: 1)",
    )
    assert "no experimental location: 3 (first P1, P3, P6)" in shown.warnings[0]


def test_a_real_export_agrees_with_deeplocs_labels(shared_data):
    folder = shared_data / "sequences"
    ours = labels.read(folder / "uniprot_export_sample.tsv.gz", experimental=True)
    theirs = labels.read(folder / "Swissprot_Train_Validation_dataset.csv.gz")
    both = [id for id, label in ours.items() if label.locations and id in theirs]
    same = sum(set(ours[id].locations) == set(theirs[id].locations) for id in both)
    assert same > 0.8 * len(both) > 300
    assert {name for label in ours.values() for name in label.locations} <= set(COMPARTMENTS)
