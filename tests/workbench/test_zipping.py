from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from workbench.core.formats.zipping import add_folder


def test_files_that_are_packed_already_are_stored_as_they_are(tmp_path):
    (folder := tmp_path / "model" / "tables").mkdir(parents=True)
    (folder / "phrases.gz").write_bytes(b"packed")
    (folder.parent / "lm.arpa").write_bytes(b"plain")
    with ZipFile(tmp_path / "all.zip", "w") as archive:
        add_folder(archive, folder.parent, tmp_path)
        found = {own.filename: (own.compress_type, archive.read(own)) for own in archive.infolist()}
    assert found == {
        "model/lm.arpa": (ZIP_DEFLATED, b"plain"),
        "model/tables/phrases.gz": (ZIP_STORED, b"packed"),
    }
