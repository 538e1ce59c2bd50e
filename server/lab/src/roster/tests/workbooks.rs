//! Rosters in `.xlsx` and `.ods` files.

use std::io::{Cursor, Write};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::*;

fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (path, xml) in parts {
        zip.start_file(*path, options).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Makes a workbook whose tabs are a hidden roster, a note, and these rows under a header.
fn xlsx(rows: &str) -> Vec<u8> {
    let sheet = |rows: &str| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let header = r#"<row r="3"><c r="B3" t="s"><v>0</v></c><c r="D3" t="s"><v>1</v></c></row>"#;
    zipped(&[
        (
            "xl/workbook.xml",
            r#"<workbook xmlns:r="r"><sheets><sheet r:id="a" state="hidden"/><sheet r:id="b"/><sheet r:id="c"/></sheets></workbook>"#,
        ),
        (
            "xl/_rels/workbook.xml.rels",
            r#"<Relationships><Relationship Id="a" Target="a.xml"/><Relationship Id="b" Target="b.xml"/><Relationship Id="c" Target="/xl/c.xml"/></Relationships>"#,
        ),
        (
            "xl/sharedStrings.xml",
            "<sst><si><t>Name</t></si><si><t>Student ID</t></si>\
             <si><r><t>Zoé</t></r><r><t> </t></r><r><t>Müller</t></r><rPh><t>ゾエ</t></rPh></si></sst>",
        ),
        (
            "xl/styles.xml",
            r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>"#,
        ),
        ("xl/a.xml", &sheet(header)),
        ("xl/b.xml", &sheet(r#"<row><c t="str"><v>Name</v></c></row>"#)),
        ("xl/c.xml", &sheet(&format!("{header}{rows}"))),
    ])
}

#[test]
fn an_xlsx_is_read_as_a_spreadsheet_shows_it() {
    let rows = r#"<row r="4"><c r="B4" t="s"><v>2</v></c><c r="D4" s="1"><v>7.0</v></c></row>
        <row><c/><c t="inlineStr"><is><t>Bo O&apos;Neil</t></is></c><c t="e"><v>#N/A</v></c>
        <c t="str"><f>TEXT(A1)</f><v>0120</v></c></row>"#;
    assert_eq!(pairs(xlsx(rows)), EXPECTED);
    let with_id = |id| {
        xlsx(&format!(r#"<row r="9"><c r="B9" t="s"><v>2</v></c><c r="D9"><v>{id}</v></c></row>"#))
    };
    assert_eq!(pairs(with_id("2.0301234E7")), ["Zoé Müller|20301234"]);
    assert!(
        refusal(with_id("1.23456789012346E+17"))
            .starts_with("line 9 of the roster: a spreadsheet has shortened")
    );
}

fn ods(rows: &str) -> Vec<u8> {
    let header = r#"<table-row><table-cell><p>Name</p></table-cell><table-cell number-columns-repeated="2"/><table-cell><p>ID</p></table-cell></table-row>"#;
    zipped(&[("content.xml", &format!("<document><table>{header}{rows}</table></document>"))])
}

#[test]
fn an_ods_is_read_without_its_comments_and_its_million_empty_rows() {
    let rows = r#"<table-row><table-cell><annotation><p>late</p></annotation><p>Zoé<s/>Müller</p></table-cell>
        <table-cell number-columns-repeated="3"><p>007</p></table-cell></table-row>
        <table-row><table-cell><p>Bo O'Neil</p></table-cell><table-cell/><covered-table-cell/><table-cell><p>0120</p></table-cell></table-row>
        <table-row number-rows-repeated="1048000"><table-cell number-columns-repeated="16384"/></table-row>"#;
    assert_eq!(pairs(ods(rows)), EXPECTED);
}

#[test]
fn a_workbook_that_cannot_be_read_says_why() {
    let flood = r#"<table-row number-rows-repeated="4000000000"><table-cell number-columns-repeated="9999"><p>x</p></table-cell></table-row>"#;
    assert_eq!(refusal(ods(flood)), "the workbook is over the limit of 32 MiB unpacked");
    assert!(refusal(xlsx("<row>")).starts_with("this workbook is damaged"));
    assert!(refusal(zipped(&[("a.txt", "")])).starts_with("this is not an .xlsx or .ods"));
    assert!(refusal(b"\xd0\xcf\x11\xe0").starts_with("this workbook is an old .xls"));
}

/// Makes a workbook of named sheets, whose rows are given as CSV.
fn tabs(sheets: &[(&str, &str)]) -> Vec<u8> {
    let tables = sheets.iter().map(|(name, rows)| {
        let rows = rows.replace(',', "</table-cell><table-cell>");
        let rows = rows.replace('\n', "</table-cell></table-row><table-row><table-cell>");
        format!(
            "<table name='{name}'><table-row><table-cell>{rows}</table-cell></table-row></table>"
        )
    });
    zipped(&[("content.xml", &format!("<document>{}</document>", String::from_iter(tables)))])
}

#[test]
fn sheets_with_the_same_header_are_one_roster_and_the_others_are_named() {
    let first = ("A", "Name,ID\nZoé Müller,007\n\nPrinted on 3 May");
    let file = tabs(&[
        ("Dropped", "Name,ID\nCy,9"),
        first,
        ("B", "Section B\nName,ID,Lab\nBo O'Neil,0120\nZoé Müller,007"),
        ("Notes", "Bring a laptop"),
    ]);
    assert_eq!(pairs(&file), EXPECTED);
    let preview = RosterPreview::new(&file, &Corrections::default(), &[], &BTreeMap::new());
    assert_eq!(preview.unwrap().unread_sheets, ["Dropped", "Notes"]);
    assert_eq!(pairs(tabs(&[("A", "Name\nBo\nBo"), ("B", "Name\nBo\nCy")])), ["Bo|", "Bo|", "Cy|"]);
    let refusal = refusal(tabs(&[first, ("B", "Name,ID\n,8")]));
    assert!(refusal.starts_with("line 6 of the roster: in row 2 of the sheet \"B\""), "{refusal}");
}
