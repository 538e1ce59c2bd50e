//! The folders that a student starts a program from, as `new` writes them and as they download.

use labcade_programs::kits::{self, Language};

/// A file's path and its text.
pub type File = (String, &'static str);

/// Names a file by the last part of its path, and embeds it from the top of the sources.
macro_rules! source {
    ($folder:literal, $name:literal) => {
        ($name, include_str!(concat!("../../", $folder, "/", $name)))
    };
}

/// A first game or bot.
pub struct Starter {
    /// The name that `new` takes.
    pub id: &'static str,
    /// The command that runs it from its folder, before its link.
    pub command: &'static str,
    language: Language,
    source: (&'static str, &'static str),
}

pub static STARTERS: [Starter; 4] = [
    Starter {
        id: "python-game",
        command: "python3 main.py",
        language: Language::Python,
        source: source!("kits/starters", "main.py"),
    },
    Starter {
        id: "python-bot",
        command: "python3 my_bot.py",
        language: Language::Python,
        source: source!("kits/starters", "my_bot.py"),
    },
    Starter {
        id: "java-game",
        command: "javac Main.java && java Main",
        language: Language::Java,
        source: source!("kits/starters", "Main.java"),
    },
    Starter {
        id: "java-bot",
        command: "javac MyBot.java && java MyBot",
        language: Language::Java,
        source: source!("kits/starters", "MyBot.java"),
    },
];

const PYTHON_EXAMPLES: [(&str, &str); 3] = [
    source!("kits/examples/python", "snake.py"),
    source!("kits/examples/python", "pong.py"),
    source!("kits/examples/python", "seeker.py"),
];
const JAVA_EXAMPLES: [(&str, &str); 3] = [
    source!("kits/examples/java", "Snake.java"),
    source!("kits/examples/java", "Pong.java"),
    source!("kits/examples/java", "Seeker.java"),
];
/// A student in a lab has the server's pages, but not its manual.
const MANUAL: [(&str, &str); 3] =
    [source!("docs", "first-game.md"), source!("docs", "first-bot.md"), source!("docs", "kits.md")];

impl Starter {
    /// Returns the author's own file.
    pub fn source(&self) -> File {
        (self.source.0.into(), self.source.1)
    }

    /// Lists the kit's files, which go beside the author's so that nothing has to be installed.
    pub fn kit(&self) -> impl Iterator<Item = File> {
        kits::files(self.language)
    }
}

/// Lists the files of a kit's download: both starters, the examples, the tutorials and the kit.
pub fn download(language: Language) -> impl Iterator<Item = File> {
    let starters = STARTERS.iter().filter(move |it| it.language == language).map(|it| it.source);
    let examples = match language {
        Language::Python => PYTHON_EXAMPLES,
        Language::Java => JAVA_EXAMPLES,
    };
    let beside = starters.chain(examples).chain(MANUAL).map(|(name, text)| (name.into(), text));
    beside.chain(kits::files(language))
}
