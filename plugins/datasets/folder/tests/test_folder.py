import unicodedata

import pytest

import faceplug
from faceplug import FaceplugError, open_dataset
from faceplug.testing import check_faces


def people(path, **options):
    check_faces(lambda: open_dataset(path, options)[1])
    return {sample.name: sample.attributes["person"] for sample in open_dataset(path, options)[1].samples}


def test_the_top_folder_is_the_person(write_images):
    folder = write_images(["ann/1.png", "ann/holiday/2", "bo/1.JPG", "cover.png"])
    assert people(folder) == {"ann/1.png": "ann", "ann/holiday/2": "ann", "bo/1.JPG": "bo"}
    assert [item.file for item in open_dataset(folder)[1].skipped] == ["cover.png"]


def test_nested_folders_are_not_guessed(write_images):
    folder = write_images(["work/ann/1.png", "work/bo/1.png", "home/ann/1.png"])
    with pytest.raises(FaceplugError, match=r"could be home or ann.*dataset\.person=inner"):
        open_dataset(folder)
    assert set(people(folder, person="inner").values()) == {"ann", "bo"}
    assert set(people(folder, person="outer").values()) == {"work", "home"}


CLEAN = "path,label\na/1.png,José\nb c/2.png,=1+1\n"
LISTS = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace(",", ";").replace("\n", "\r\n").replace("/", "\\").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "title and gaps": "Our faces, 2026;\n;\n Label ;PATH;\n\nJosé ;a/1.png;\n;;\n=1+1;b c/2.png;\n".encode(),
    "quotes": 'sep=,\n"path","label"\n"a/1.png", "José"\n"b c/2.png","=1+1"'.encode(),
}


@pytest.mark.parametrize("form", LISTS)
def test_a_spreadsheets_list_is_the_clean_list(write_images, form):
    path = write_images(["a/1.png", "b c/2.png"]) / "List.CSV"
    path.write_bytes(LISTS[form])
    assert people(path) == {"a/1.png": "José", "b c/2.png": "=1+1"}


def test_a_lists_faults_are_named(write_images):
    path = write_images(["1.png", "2.png", "3.png", "4.png"]) / "list.csv"
    path.write_text("path,label,Light\n1.png,a,left\n2.png,a\n3.png,b\n4.png,b\n4.png,b\n5.png,b\n6.png,\n")
    result = faceplug.evaluate(faceplug.compose(feature="pixels", classifier="nearest"), path).data.faces
    assert result.samples[0].attributes == {"person": "a", "light": "left"}
    assert {item.file: item.reason for item in result.skipped} == {
        "4.png": "listed again on line 6",
        "5.png": "No such file or directory",
        "6.png": "the row lacks a path or a label",
    }
    for text, message in [
        ("1.png,a\n", "no header row"),
        ("path,label\n1.png,a\n1.png,b\n", "line 3: 1.png is listed again with another label"),
        ("path,label\n1.png,Doe, Jo\n", "line 2 has more cells"),
    ]:
        path.write_text(text)
        with pytest.raises(FaceplugError, match=message):
            open_dataset(path)


def test_control_characters_do_not_make_another_person(write_images):
    path = write_images(["1.png", "2.png"]) / "list.csv"
    path.write_text("path,label\n1.png,ann\0\n2.png,\u200bann\n")
    assert set(people(path).values()) == {"ann"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_short_lists_keep_their_accents(write_images, encoding):
    path = write_images(["1.png"]) / "list.csv"
    for name in ("é", "Zoë", "Müller", "Søren Ångström", "Ñu", *(("照片", "Иван", "Łukasz") * (encoding != "cp1252"))):
        path.write_text(f"path,label\n1.png,{name}\n", encoding)
        assert people(path) == {"1.png": name}
