use std::collections::BTreeMap;

use rand::SeedableRng;

use super::*;
use crate::{pack::Report, play::Rng};

/// A world in which the listed keys are down, and an adversary is to the west.
struct FakeWorld(&'static str);

impl Environment for FakeWorld {
    fn key(&self, key: Option<&GalKey>) -> bool {
        self.0.split(' ').filter_map(GalKey::parse).any(|down| key.is_none_or(|key| *key == down))
    }

    fn holds(&self, predicate: Predicate, args: BoundArguments) -> bool {
        predicate == Predicate::Cell
            && args.way(Compass::N) == Some(Compass::W)
            && matches!(args.category, None | Some(Category::Adversary))
    }
}

/// Runs an automaton, and returns each step's decision with the state after it.
fn run(text: &str, keys: &'static str, steps: u32) -> Vec<(Decision, String)> {
    let automaton = parse("t.gal", text).unwrap().remove(0);
    let (mut interpreter, mut rng) = (Interpreter::default(), Rng::seed_from_u64(1));
    let step = |tick| {
        let decision = interpreter.step(&automaton, &FakeWorld(keys), &mut rng, (tick, 2_000));
        (decision, interpreter.state_name(&automaton).to_string())
    };
    (1..=steps).map(step).collect()
}

fn states(text: &str, steps: u32) -> Vec<String> {
    run(text, "", steps).into_iter().map(|(_, state)| state).collect()
}

fn holds(condition: &str, keys: &'static str) -> bool {
    run(&format!("A(No){{*(No) {condition} ? :(Yes)}}"), keys, 1)[0].1 == "Yes"
}

/// Measures how often each list of actions runs, as a percentage to the nearest five.
fn shares(actions: &str) -> Vec<(String, u32)> {
    let mut counts = BTreeMap::<String, u32>::new();
    for (decision, _) in run(&format!("A(S){{*(S) True ? {actions} :(S)}}"), "", 10_000) {
        let verbs: String = decision.actions.iter().map(|(verb, _)| format!("{verb:?}")).collect();
        *counts.entry(verbs).or_default() += 1;
    }
    counts.into_iter().map(|(verbs, count)| (verbs, (count + 250) / 500 * 5)).collect()
}

fn warnings(text: &str) -> Vec<(&'static str, u32)> {
    let mut report = Report::default();
    lint("t.gal", &parse("t.gal", text).unwrap(), &mut report);
    report.warnings.iter().map(|warning| (warning.code, warning.line.unwrap())).collect()
}

#[test]
fn what_real_files_do_is_accepted() {
    let text = "\u{feff}// é\nLeft(Power){*(Power):Key(1)&Key(WheelUp)/Key(_)?:(X)\n\
        |((Closest))?25 % Turn(W);Move/49%Pop&Hit(d,2,-87,#,@):(_) /* ? */ *() True()?Power:() *(_)}\
        Left(Key){*(Key)Got(Power)?Add(Power,-1):(Wait)}";
    let counts: Vec<_> = parse("", text).unwrap().iter().map(Automaton::transition_count).collect();
    assert_eq!(counts, [3, 1]);
    assert!(parse("", " \n").unwrap().is_empty());
}

#[test]
fn an_error_gives_its_line_and_column_and_what_was_expected() {
    let cases = [
        ("A(S){*(S)\n True ? move :(S)}", (2, 9), "did you mean `Move`?"),
        ("A(S){*(S)\n Ture ? :(S)}", (2, 2), "did you mean `True`?"),
        ("A(S){*(S)\n Key(IM) ? :(S)}", (2, 6), "expected a key"),
        ("A(S){*(S) Key ? :(S)}", (1, 15), "Key(a)"),
        ("A(S){*(S) True ? Shoot :(S)}", (1, 18), "The actions are Move, Jump,"),
        ("A(S){*(S) Near ? :(S)}", (1, 11), "The conditions are True, MyDir,"),
        ("A(S){*(S) True :(S)}", (1, 16), "expected `?`"),
        ("A(S){*(S) True ? Move (S)\n}", (2, 1), "expected `:`"),
        ("A(S){*(S) True ? Wait(2147483648) :(S)}", (1, 23), "2147483647"),
        ("A(S){*(S) True ? 5 Move :(S)}", (1, 20), "expected `%`"),
        ("A(S){*(S) Cell(F,Foe) ? :(S)}", (1, 18), "a direction, a category"),
        ("A(FU){*(S)}", (1, 3), "the name of a key"),
        ("A(start){*(S)}", (1, 3), "capital letter"),
        ("A(S){}", (1, 6), "a mode"),
        ("A(S){*(S)\n\n", (2, 1), "the end of the file"),
        ("A(S){*(S) /* \n }", (1, 11), "never closed"),
        ("A(S){*(S) ?\n é }", (1, 11), "a transition"),
        ("A(Sé){*(S)}", (1, 4), "not part of GAL"),
    ];
    for (text, (line, column), words) in cases {
        let error = parse("t.gal", text).unwrap_err();
        assert_eq!(
            (error.code, error.line, error.column),
            ("syntax", Some(line), Some(column)),
            "{error}"
        );
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn parentheses_nest_to_the_limit_and_a_long_chain_is_not_nesting() {
    let nested = |depth| format!("A(S){{*(S){}True{}?:(S)}}", "(".repeat(depth), ")".repeat(depth));
    assert!(parse("", &nested(64)).is_ok());
    assert!(parse("", &nested(65)).unwrap_err().message.contains("64"));
    assert!(holds(&format!("{}True", "!!True&".repeat(1_000)), ""));
}

#[test]
fn operators_have_no_precedence_and_a_negation_covers_all_that_follows() {
    assert!(!holds("Key(a) & Key(b) / Key(c)", "c"));
    assert!(holds("(Key(a) & Key(b)) / Key(c)", "c"));
    assert!(holds("!Key(a) & Key(b)", "a"));
    assert!(holds("!(Key(a)) & Key(b)", ""));
    assert!(!holds("(!Key(a)) & Key(b)", ""));
    assert!(!holds("!Key(a) / !Key(b)", ""));
    assert!(holds("Key(_)", "c") && !holds("Key(_)", ""));
}

#[test]
fn percentages_share_what_is_left_or_are_weights() {
    let expect = |actions, expected: &[(&str, u32)]| {
        let expected: Vec<_> =
            expected.iter().map(|&(verbs, share)| (verbs.into(), share)).collect();
        assert_eq!(shares(actions), expected, "{actions}");
    };
    expect("70% Move / Pop / Wizz", &[("Move", 70), ("Pop", 15), ("Wizz", 15)]);
    expect("Move & Pop", &[("Move", 50), ("Pop", 50)]);
    expect("30% Move", &[("", 70), ("Move", 30)]);
    expect("300% Move / 100% Pop / Wizz / -5% Hit", &[("Move", 75), ("Pop", 25)]);
    expect("25% Turn(W) ; Move / Pop", &[("Pop", 75), ("TurnMove", 25)]);
    assert_eq!(states("A(S){*(S) True ? 0% Move :(T)}", 1), ["S"]);
}

#[test]
fn a_variable_takes_the_value_that_made_the_condition_true() {
    let (decision, _) = run("A(S){*(S) Cell(e, d) ? Hit(d, e, 3) :(S)}", "", 1).remove(0);
    let direction = Some(Direction::Absolute(Compass::W));
    let args = BoundArguments { direction, category: Some(Category::Adversary), number: Some(3) };
    assert_eq!(decision.actions, [(Verb::Hit, args)]);
    assert!(holds("Cell(_, A)", "") && holds("Cell(L)", "") && !holds("Cell(A)", ""));
}

#[test]
fn modes_join_in_order_and_the_wildcard_mode_comes_last() {
    let text = "A(S){*(_) True?:(S) *(S) Key(a)?:(U) *(S) True?:(T) *() True?:(U)}";
    assert_eq!(states(text, 3), ["T", "S", "T"]);
    assert!(run("A(S){*(S) True?Pop:()}", "", 1)[0].0.ends);
    let mut drawn = states("A(S){*(S) *(T) *(_) True?:(_) *(T) Key(a)?:(NoMode)}", 50);
    drawn.sort();
    drawn.dedup();
    assert_eq!(drawn, ["S", "T"]);
}

#[test]
fn an_automaton_can_wait_and_count() {
    assert_eq!(states("A(S){*(S) True?Wait(3):(T) *(T) True?:(U)}", 4), ["T", "T", "T", "U"]);
    assert_eq!(states("A(S){*(S) Got(Clue,3)?:(T)}", 3), ["S", "S", "T"]);
    assert_eq!(states("A(S){*(S) Got(X,4)?:(T) | True?Add(X,2):(S)}", 3), ["S", "S", "T"]);
}

#[test]
fn a_step_stops_when_its_effort_is_used_up() {
    let after = |misses| format!("A(S){{*(S){} True?:(T)}}", "Key(a)?:(S)".repeat(misses));
    assert_eq!(states(&after(1_999), 1), ["T"]);
    assert_eq!(states(&after(2_000), 1), ["S"]);
}

#[test]
fn lints_point_at_what_is_doubtful() {
    assert_eq!(warnings("A(S){*(S) True?:(S)\n*(T)}"), [("unreachable", 2)]);
    assert_eq!(warnings("A(S){*(S) True?:(S)\nKey(a)?:(S)}"), [("unreachable", 2)]);
    assert_eq!(warnings("A(S){*(S) !True?:(S) True&Key(a)?:(S) True?:(S) *(_) True?:(S)}"), []);
    assert_eq!(warnings("A(S){*(S) True?:(_)\n*(T)}"), []);
    assert_eq!(warnings("A(S){*(S)\nTrue?:(T)}"), [("no-mode", 2)]);
    assert_eq!(warnings("A(S){*(S)}\nA(S){*(S)}"), [("duplicate", 2)]);
    let grouping = |condition| !warnings(&format!("A(S){{*(S) {condition}?:(S)}}")).is_empty();
    assert!(["!True & True", "(!(True) / True)", "True & True / True"].into_iter().all(grouping));
    let clear = ["True & !True", "(!True) & True", "True / True & True", "True & (True / True)"];
    assert!(!clear.into_iter().any(grouping));
}
