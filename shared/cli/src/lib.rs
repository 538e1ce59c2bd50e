//! Gives each program the flag `--write-help`, which makes its manual pages and shell completions
//! from the same definitions as `--help`.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process,
};

use clap::{Arg, Command, Parser, ValueHint, value_parser};
use clap_complete::Shell;
use clap_mangen::Man;

const FLAG: &str = "write-help";
const SOURCE: &str = concat!("Labcade ", env!("CARGO_PKG_VERSION"));

/// Reads the process's arguments as [`Parser::parse`] does, and exits if they ask for help files.
pub fn parse<T: Parser>() -> T {
    let flag = Arg::new(FLAG)
        .long(FLAG)
        .value_name("DIR")
        .value_parser(value_parser!(PathBuf))
        .value_hint(ValueHint::DirPath)
        .help("Write manual pages and shell completions under DIR, such as ~/.local/share");
    let command = T::command().arg(flag);
    let matches = command.clone().get_matches();
    if let Some(share) = matches.get_one::<PathBuf>(FLAG) {
        if let Err(error) = write_help(command, share) {
            eprintln!("error: cannot write to {}: {error}", share.display());
            process::exit(1);
        }
        process::exit(0);
    }
    T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// Writes the manual pages and completions into the folders where `man` and the shells look.
fn write_help(mut command: Command, share: &Path) -> io::Result<()> {
    let name = command.get_name().to_owned();
    for (shell, folder, file) in [
        (Shell::Bash, "bash-completion/completions", name.clone()),
        (Shell::Fish, "fish/vendor_completions.d", format!("{name}.fish")),
        (Shell::Zsh, "zsh/site-functions", format!("_{name}")),
    ] {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command.clone(), &name, &mut script);
        // For bash, clap_complete spells a name with a dash in two ways, and so finds no command.
        let script = String::from_utf8_lossy(&script)
            .replace(&name.replace('-', "__subcmd__"), &name.replace('-', "__"));
        fs::create_dir_all(share.join(folder))?;
        fs::write(share.join(folder).join(file), script)?;
    }
    let pages = share.join("man/man1");
    fs::create_dir_all(&pages)?;
    command = command.disable_help_subcommand(true);
    command.build();
    for page in command.get_subcommands().chain([&command]) {
        Man::new(page.clone()).source(SOURCE).generate_to(&pages)?;
    }
    Ok(())
}
