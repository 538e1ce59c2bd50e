use super::*;
use crate::{
    game::{Game as _, Likeness},
    pack::content_hash,
};

const DOT: &str = "sprite dot|scale 8|frame|kw";

/// Checks [`TIDE`] with more files added, and lists its errors as `code file:line`.
fn errors(more: &str) -> Vec<String> {
    let errors = check(&format!("{TIDE}{more}")).errors;
    errors.iter().map(|it| format!("{} {}:{}", it.code, it.file, it.line.unwrap_or(0))).collect()
}

#[test]
fn a_valid_world_has_a_summary_and_no_findings() {
    let report = check(TIDE);
    assert_eq!((report.errors, report.warnings), (vec![], vec![]));
    assert_eq!((&report.summary["pages"], &report.summary["shapes"]), (&3.into(), &9.into()));
}

#[test]
fn each_fault_has_its_code_file_and_line() {
    let pages = [
        ("stray|#PageName|X", "syntax", 1),
        ("#Text|nameless", "syntax", 1),
        ("#PageName|X|#Exits|#Nrth|1", "syntax", 4),
        ("#PageName|X|#Description|A room.", "syntax", 3),
        ("#PageName|X|Y", "syntax", 3),
        ("#PageName|X|#Takeable|yes", "syntax", 3),
        ("#PageName|X|#PageNumber|four", "syntax", 4),
        ("#PageName|X|#Shapes|Two Words", "syntax", 4),
        ("#PageName|X|#Shapes|\"Open", "syntax", 4),
        ("#PageName|X|#Shapes|Gate at 1;2", "syntax", 4),
        ("#PageName|X|#Text|[if has Oil", "syntax", 4),
        ("#PageName|X|#On use Oil", "syntax", 3),
        ("#PageName|HARBOUR", "duplicate", 2),
        ("#PageName|X|#PageNumber|2", "duplicate", 4),
        ("#PageName|X|#North|1|#North|2", "duplicate", 5),
        ("#PageName|X|#Shapes|lever", "duplicate", 4),
        ("#PageName|X|#Shapes|Gate|Gate", "duplicate", 5),
        ("#PageName|X||#West||9", "no-such-page", 6),
        ("#PageName|X|#Shapes|Gate 9 w", "no-such-page", 4),
        ("#PageName|X|#Text|[if here Ghost] Boo", "no-such-shape", 4),
        ("#PageName|X|#Image|gone.png", "missing-file", 4),
        ("#PageName|X|#Image|world.txt", "bad-picture", 4),
    ];
    let shapes = [
        ("#ShapeName|oil", "duplicate", 2),
        ("#ShapeName|X|#States|on|ON", "duplicate", 5),
        ("#ShapeName|X|#Takeable|maybe", "syntax", 4),
        ("#ShapeName|X|#On", "syntax", 3),
        ("#ShapeName|X|#On poke|explode", "syntax", 4),
        ("#ShapeName|X|#On poke|if near Oil", "syntax", 4),
        ("#ShapeName|X|#On poke|move Oil", "syntax", 4),
        ("#ShapeName|X|#On poke|state Lever sideways", "syntax", 4),
        ("#ShapeName|X|#On use Ghost", "no-such-shape", 3),
        ("#ShapeName|X|#On poke|goto Atlantis", "no-such-page", 4),
        ("#ShapeName|X|#States|on: gone.png", "missing-file", 4),
    ];
    for (path, cases) in [("pages/x.txt", &pages[..]), ("shapes/x.txt", &shapes[..])] {
        for (text, code, line) in cases {
            let expected = [format!("{code} {path}:{line}")];
            assert_eq!(errors(&format!("== {path}\n{text}")), expected, "{text}");
        }
    }
}

#[test]
fn all_faults_are_reported_at_once_with_guesses() {
    let report = check(&format!(
        "{TIDE}== world.txt\n#Strat|1|#End|Harbor\n== shapes/x.txt\n#On poke|show Levr|hide Ghost"
    ));
    let messages: String = report.errors.iter().map(|it| format!("{it}\n")).collect();
    assert_eq!(report.errors.len(), 6, "{messages}");
    for guess in ["#Start, alone?", "\"harbour\"?", "\"lever\"?"] {
        assert!(messages.contains(guess), "{messages}");
    }
}

#[test]
fn a_comment_that_was_meant_as_a_field_is_named() {
    let said = |text: &str| {
        let report = check(&format!("{TIDE}== shapes/x.txt\n#ShapeName|X|{text}"));
        let found = report.errors.iter().chain(&report.warnings).next();
        found.map(ToString::to_string).unwrap_or_default()
    };
    assert!(said("#Description|Red.").contains("3: #Description is not a field"));
    assert!(said("#Description|Red.").contains("#Text, #Image"));
    assert!(said("#Text|Red.|#Takable|yes").contains("5: the lines below go to #Text"));
    assert!(said("#Takeable yes").contains("write #Takeable alone"));
    assert!(check(&format!("{TIDE}== pages/README.txt\nOne file for each page.")).is_ok());
}

#[test]
fn a_world_reads_the_same_however_it_was_saved() {
    let clean = TestMatch::new(TIDE).say("look");
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('\n', " \t\n# a comment\n#Once more\n  ").replace(',', " , ").into(),
        |text| text.replace("#Text", "# TEXT").replace("#On pull", "#ON  Pull").into(),
        |text| text.replace("\"Brass Key\"", "\u{201c}brass\u{a0}key\u{201d}").into(),
    ];
    for way in ways {
        let files = files(TIDE).into_iter();
        let files = files.map(|(path, text)| (format!("Zip/{}", path.to_uppercase()), way(&text)));
        let mut source = PackFiles::folder(files);
        source.insert("Zip/PAGES/._CELLAR.TXT", *b"junk");
        source.insert("Zip/PAGES/CELLAR.TXT~", *b"junk");
        assert_eq!(Adventure.recognises(&source), Likeness::Certain);
        let pack = testing::pack("adventure", source);
        assert_eq!(TestMatch::of(&pack, 1).say("look"), clean);
        assert_eq!(solve_and_play(&pack), Ok(true));
    }
}

#[test]
fn a_stray_page_is_recognised_and_told_what_it_lacks() {
    let page = PackFiles::single("cellar.txt", "#PageName\nCellar");
    assert_eq!(Adventure.recognises(&page), Likeness::Likely);
    assert_eq!(Pack::load(&Adventure, page).1.errors[0].code, "missing-file");
    assert_eq!(Adventure.recognises(&PackFiles::single("map.txt", "####\n#P #")), Likeness::None);
}

#[test]
fn pictures_give_pages_and_states_their_look_and_shapes_their_size() {
    let wide = "sprite wide|scale 8|frame|kwkw";
    let mut game = TestMatch::new(&format!(
        "{}== art/dot.sprite\n{DOT}\n== art/wide.sprite\n{wide}",
        TIDE.replace("#States|up|down", "#Image|../art/dot.sprite|#States|up|down: WIDE.sprite")
            .replace("|Store|", "|Store|#Image|art\\wide.sprite|")
    ));
    let name = |text: &str| format!("#{}", content_hash(text.replace('|', "\n").as_bytes()));
    let lever =
        |game: &TestMatch| game.shape("Lever").map(|it| (it.look.sprite.to_string(), it.w, it.h));
    assert_eq!(lever(&game), Some((name(DOT), 16, 8)));
    game.play("take oil; pull lever");
    assert_eq!(lever(&game), Some((name(wide), 32, 8)));
    game.play("s");
    assert_eq!(game.0.scene().stage.backdrops[0].0, name(wide));
    assert_eq!(game.shape("Chest").unwrap().text, "Chest");
}

#[test]
fn a_broken_picture_and_a_path_out_of_the_pack_are_errors() {
    let page = |image| format!("== pages/x.txt\n#PageName|X|#Image|{image}\n== dot.sprite\n{DOT}");
    assert_eq!(errors(&(page("a.png") + "\n== a.png\nwords")), ["bad-picture pages/x.txt:4"]);
    assert_eq!(errors(&(page("dot.sprite") + "?")), ["bad-picture dot.sprite:4"]);
    for path in ["../../dot.sprite", "/dot.sprite", "C:\\dot.sprite", "a/../../../dot.sprite"] {
        let error = &check(&format!("{TIDE}{}", page(path))).errors[0];
        assert!(error.message.contains("leaves the pack") && error.wanted.is_none(), "{error}");
    }
}

#[test]
fn the_template_is_clean_and_can_be_won() {
    let (pack, report) = Pack::check(&Adventure, PackFiles::folder(Adventure.template().to_vec()));
    assert_eq!((report.errors, report.warnings), (vec![], vec![]));
    assert_eq!(solve_and_play(&pack.unwrap()), Ok(true));
}
