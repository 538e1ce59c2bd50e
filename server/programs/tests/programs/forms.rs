//! Every way of naming a program.

use std::{fs, os::unix::fs::symlink};

use labcade_programs::{BuildError, Isolation, Program, Sources};

use crate::{build, folder, python, says, strictest, zipped};

/// Returns a `main` method that says the value of an expression.
fn main_saying(expression: &str) -> String {
    format!(
        r#"public static void main(String[] args) throws Exception {{
            System.out.println("{{\"type\":\"" + {expression} + "\"}}"); }}"#
    )
}

#[test]
fn python_runs_from_a_file_a_folder_or_zips_with_its_own_files_and_the_kit() {
    let main = python("import labcade, words\nsay(words.FIRST + open('data/b.txt').read())");
    let files = [
        ("game/Main.py", main.replace('\n', "\r\n")),
        ("game/words.py", "FIRST = 'a'".into()),
        ("game/data/b.txt", "b".into()),
        ("game/tools/main.py", python("say('a tool')")),
        ("__MACOSX/game/._main.py", "\0".into()),
    ];
    let root = folder(&files);
    let zips =
        folder(&[("one.ZIP", zipped(&files)), ("two.zip", zipped(&[("a/b.zip", zipped(&files))]))]);
    for isolation in [Isolation::InPlace, Isolation::Copied, strictest()] {
        for path in [root.path().into(), zips.path().join("one.ZIP"), zips.path().join("two.zip")] {
            assert_eq!(says(&build(&path, &[], &isolation)), "ab", "{path:?}");
        }
    }
    assert_eq!(says(&build(&root.path().join("game/Main.py"), &[], &Isolation::InPlace)), "ab");
}

#[test]
fn a_folder_with_no_main_py_runs_the_one_script_that_starts_itself() {
    let snake = python("if __name__ == '__main__': say('snake')");
    let root = folder(&[("a.py", ""), ("snake.py", &snake), ("test_snake.py", &snake)]);
    assert_eq!(says(&build(root.path(), &[], &Isolation::Copied)), "snake");
}

#[test]
fn a_run_script_needs_neither_its_executable_bit_nor_unix_line_ends() {
    let script = format!("#!/usr/bin/env python3\n{}", python("import labcade\nsay('run')"));
    let root = folder(&[("a.zip", zipped(&[("a/run", script.replace('\n', "\r\n"))]))]);
    assert_eq!(says(&build(&root.path().join("a.zip"), &[], &strictest())), "run");
}

#[test]
fn a_run_script_may_start_java_with_the_kit() {
    let main = format!("class A {{ {} }}", main_saying("labcade.Game.class.getName()"));
    let root = folder(&[("run", "#!/bin/sh\nexec java A.java"), ("A.java", &main)]);
    assert_eq!(says(&build(root.path(), &[], &strictest())), "labcade.Game");
}

#[test]
fn a_gradle_project_compiles_without_its_tests_drafts_old_copies_or_build_script() {
    let read = "new String(Play.class.getResourceAsStream(\"/a.txt\").readAllBytes()) \
        + java.nio.file.Files.readString(java.nio.file.Path.of(\"b.txt\")) + Word.TEXT";
    let play = format!("package game; import game.words.*; class Play {{ {} }}", main_saying(read));
    let other = format!("package game; public class App {{ {} }}", main_saying("\"app\""));
    let word =
        b"package game.words; public class Word { public static String TEXT = \"caf\xe9\"; }";
    let files: [(_, &[u8]); _] = [
        ("w/build.gradle", b"mainClassName = 'game.Play'"),
        ("w/b.txt", b"b"),
        ("w/src/main/resources/a.txt", b"a"),
        ("w/src/main/java/module-info.java", b"module game { requires missing; }"),
        ("w/src/main/java/game/Play.java", play.as_bytes()),
        ("w/src/main/java/game/App.java", other.as_bytes()),
        ("w/src/main/java/game/Draft.java", b"package game; class Draft { oops"),
        ("w/src/main/java/game/words/Word.java", word),
        ("w/backup/Word.java", b"package game.words; public class Word {}"),
        ("w/src/test/java/game/Word.java", b"package game; import org.junit.Test; class Word {}"),
        ("w/gradle/wrapper/gradle-wrapper.jar", b"not a jar"),
        ("__MACOSX/w/src/main/java/game/._Play.java", b"\0\x05"),
    ];
    assert_eq!(says(&build(folder(&files).path(), &[], &strictest())), "abcafé");
}

#[test]
fn a_java_file_of_ones_own_uses_the_files_beside_it_and_may_have_been_renamed() {
    let snake = format!("\u{feff}public class Snake {{ {} }}", main_saying("Word.TEXT"));
    let root = folder(&[
        ("Snake-1.java", snake.as_str()),
        ("Word.java", "class Word { static String TEXT = \"word\"; }"),
        ("Pong.java", "public class Pong { public static void main("),
    ]);
    let path = root.path().join("Snake-1.java");
    assert_eq!(says(&build(&path, &[], &Isolation::InPlace)), "word");

    let error = Program::find(&path, &[]).unwrap().build(&strictest()).unwrap_err();
    let BuildError::Compile(message) = error else { panic!("{error}") };
    assert!(message.starts_with("Snake.java:2: error: cannot find symbol"), "{message}");
}

#[test]
fn a_jar_runs_with_the_class_path() {
    let main = format!("public class Snake {{ {} }}", main_saying("Word.text()"));
    let word = "class Word { static String text() { return \"word\"; } }";
    let root = folder(&[("Snake.java", main.as_str()), ("Word.java", word)]);
    let mut javac = std::process::Command::new("javac");
    assert!(javac.args(["Snake.java", "Word.java"]).current_dir(&root).status().unwrap().success());
    let class = |name| (name, fs::read(root.path().join(name)).unwrap());
    let manifest = ("META-INF/MANIFEST.MF", b"Main-Class: Sn\r\n ake\r\n".to_vec());
    let jars = folder(&[
        ("snake.jar", zipped(&[manifest, class("Snake.class")])),
        ("lib/word.jar", zipped(&[class("Word.class")])),
    ]);
    let built = build(&jars.path().join("snake.jar"), &[jars.path().join("lib/*")], &strictest());
    assert_eq!(says(&built), "word");
}

#[test]
fn what_is_no_program_says_why() {
    let outside = folder(&[("main.py", python("say('outside')"))]);
    let root = folder(&[
        ("essay/essay.pdf", b"%PDF".to_vec()),
        ("escape.zip", zipped(&[("../main.py", "")])),
        ("broken.zip", b"PK".to_vec()),
    ]);
    symlink(outside.path().join("main.py"), root.path().join("essay/main.py")).unwrap();
    symlink(outside.path(), root.path().join("essay/classmate")).unwrap();
    for (name, words) in [
        ("essay", "no program was found"),
        ("escape.zip", "leads out of the zip"),
        ("broken.zip", "cannot be read"),
        ("absent.py", "cannot be read"),
    ] {
        let error = Program::find(&root.path().join(name), &[]).unwrap_err();
        assert!(matches!(&error, BuildError::NoProgram(it) if it.contains(words)), "{error}");
    }
}

#[test]
fn saving_a_source_is_noticed_but_not_a_file_that_the_game_writes() {
    let root = folder(&[("main.py", "")]);
    for path in [root.path().to_owned(), root.path().join("main.py")] {
        let (name, paths) = (path.file_name().unwrap().to_str().unwrap().to_owned(), [path]);
        let before = Sources::look(&paths);
        fs::write(root.path().join("scores.txt"), &name).unwrap();
        assert_eq!(Sources::look(&paths), before);
        fs::write(root.path().join("words.py"), &name).unwrap();
        assert_ne!(Sources::look(&paths), before);
    }
}
