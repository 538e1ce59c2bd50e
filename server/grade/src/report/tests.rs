use base64::{Engine, engine::general_purpose::STANDARD};

use super::*;
use crate::{CheckResult, Marked, Replays, Status};

const MARKUP: &str = "<img src=x onerror=\"alert(1)\">\u{1b}\u{202e}";

fn check(id: &str, passed: Option<bool>) -> CheckResult {
    let (name, message) = (format!("name of {id}"), format!("message of {id}"));
    let replays = Replays {
        submission: format!("run of {id}").into(),
        model: Some(format!("model of {id}").into()),
    };
    let replays = (passed == Some(false)).then_some(replays);
    CheckResult {
        id: id.into(),
        name,
        passed,
        message,
        points: 2,
        tick: Some(127),
        replays,
        ..CheckResult::default()
    }
}

fn player() -> Player {
    Player::new(|name| Some(name.into())).unwrap()
}

fn entries<'a>(class: &'a [(&'a str, Marked)]) -> Vec<Entry<'a>> {
    class.iter().map(|(student, marked)| Entry { student, page: Some(student), marked }).collect()
}

fn class() -> [(&'static str, Marked); 4] {
    let marked = |verdicts: &[(&str, Option<bool>)]| {
        Marked::of("a", verdicts.iter().map(|&(id, passed)| check(id, passed)).collect())
    };
    let untestable = Marked::unmarked("d", Status::CannotBeTested, "its maps\nare fixed".into(), 6);
    [
        ("=1+1", marked(&[("step", Some(true)), ("fuse", Some(false))])),
        (
            "Ng, \"Bo\"",
            marked(&[("window", Some(true)), ("step", Some(false)), ("fuse", Some(false))]),
        ),
        ("a;@b #1", marked(&[("step", Some(true)), ("fuse", None)])),
        ("Dee", untestable),
    ]
}

#[test]
fn a_failed_check_has_both_replays_and_its_tick() {
    let marked = Marked::of("a", vec![check("step", Some(true)), check("fuse", Some(false))]);
    let page = student_page("Demolition", "Ada", &marked, Some(&player()));
    let [own, model] = ["run of fuse", "model of fuse"].map(|it| STANDARD.encode(it));
    for part in ["<b>2</b> / 4", "message of fuse", "data-tick=\"127\"", &own, &model, "glcanvas\""]
    {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn a_hidden_check_makes_no_difference_to_a_students_page() {
    let shown = vec![check("step", Some(true))];
    let hidden = [Some(true), Some(false), None]
        .map(|it| CheckResult { hidden: true, ..check("secret", it) });
    let page = |checks| student_page("T", "Ada", &Marked::of("a", checks), Some(&player()));
    assert_eq!(page([shown.clone(), hidden.into()].concat()), page(shown));
}

#[test]
fn a_page_has_the_client_only_if_it_has_a_replay_and_stays_small_enough_to_send() {
    let mut huge = check("fuse", Some(false));
    huge.replays = Some(Replays { submission: vec![0; 13 << 20], model: None });
    let page = student_page("T", "Ada", &Marked::of("a", vec![huge]), Some(&player()));
    assert!(page.contains("no room for this replay") && !page.contains("<script"));
    assert!(Player::new(|name| (name != "labcade.wasm").then(Vec::new)).is_none());
}

#[test]
fn anyones_text_stays_text() {
    let hostile =
        CheckResult { name: MARKUP.into(), message: MARKUP.into(), ..check(MARKUP, Some(false)) };
    let marked = Marked { notes: vec![MARKUP.into()], ..Marked::of(MARKUP, vec![hostile]) };
    let unbuilt = Marked::unmarked(MARKUP, Status::DidNotBuild, MARKUP.into(), 1);
    let class = [(MARKUP, marked), (MARKUP, unbuilt)];
    let pages = class.iter().map(|(name, marked)| student_page(MARKUP, name, marked, None));
    for page in pages.chain([class_page(MARKUP, &entries(&class))]) {
        assert!(page.contains("&lt;img src=x onerror=&quot;alert(1)&quot;&gt;"));
        assert!(!page.contains("<img") && !page.contains(['\u{1b}', '\u{202e}']));
    }
}

#[test]
fn the_csv_has_a_column_for_each_check_and_no_formula() {
    let expected = [
        "\u{feff}student,path,status,score,max_score,message,window,step,fuse",
        "'=1+1,a,marked,2,4,,,2,0",
        "\"Ng, \"\"Bo\"\"\",a,marked,2,6,,2,0,0",
        "a;'@b #1,a,marked,2,4,,,2,untested",
        "Dee,d,cannot-be-tested,,6,its maps are fixed,,,",
        "",
    ];
    assert_eq!(class_csv(&entries(&class())), expected.join("\r\n"));
}

#[test]
fn failures_are_counted_among_those_who_were_tested() {
    let class = class();
    let counts = failures(&entries(&class));
    let counts: Vec<_> = counts.iter().map(|it| (it.id.as_str(), it.failed, it.tested)).collect();
    assert_eq!(counts, [("fuse", 2, 2), ("step", 1, 3), ("window", 0, 1)]);
    let page = class_page("T", &entries(&class));
    assert!(page.contains("<td>1 of 3</td>") && page.contains("href=\"./a%3B%40b%20%231\""));
    let has_key = |page: &str| page.contains("dashed outline");
    assert!(has_key(&page) && !has_key(&class_page("T", &entries(&class[..2]))));
    assert!(class_page("T", &[]).contains("0 submissions"));
}
