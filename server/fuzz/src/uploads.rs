//! Fuzzes what people upload to a lab.

use labcade_games::{GAMES, find_game, pack::PackFiles};
use labcade_server::fuzzing;

use crate::{Target, bundle};

/// These games' searches are quick, so the time goes to the zip.
const ZIPPED_GAMES: [&str; 2] = ["arena", "demolition"];

const ROSTERS: [&str; 7] = [
    "name,student_id\nZoé Müller,007\n\"O'Neil, Bo\",0120\n",
    "sep=;\nNom;Prénom;N° étudiant\r\nMüller;Zoé;=\"007\"\r\nO'Neil;Bo;'0120\r\n",
    "Surname\tGiven name(s)\tStudent #\tEmail address\nMüller\tZoé\t007\tz@example.org\n",
    "Class list\n\nFirst name,Last name,ID number\nZoé,Müller,007\n,,\nTotal,1\n\nExported on 3 May\n",
    "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#007,#zm,Müller,Zoé,#\n",
    "Student,ID,SIS User ID\n    Points Possible,,\nZoé Müller,51,007\n\"Student, Test\",53,\n",
    "| Name | ID |\n|---|---|\n| Zoé Müller | 007 |\n| Zoé Müller | 007 |\n",
];

/// Uploaded files. A checksum guards what is in a zip, so an input of several files is zipped
/// first.
pub struct Zips;

impl Target for Zips {
    fn seeds(&self) -> Vec<Vec<u8>> {
        let mut seeds = Vec::new();
        for game in GAMES.iter().filter(|game| ZIPPED_GAMES.contains(&game.info().id)) {
            let pack = PackFiles::folder(game.template().iter().copied());
            let mut tree = PackFiles::folder([
                ("work/package.json", "{}"),
                ("work/src/Main.java", "class Main {}"),
                ("__MACOSX/._work", ""),
            ]);
            pack.files()
                .for_each(|(name, it)| tree.insert(&format!("work/res/{name}"), it.clone()));
            seeds.extend([&pack, &tree].into_iter().filter_map(|files| fuzzing::zip("", files)));
            seeds.push(bundle::join(b"", tree.files()));
            seeds.extend(pack.files().map(|(_, bytes)| bytes.to_vec()));
        }
        seeds
    }

    fn run(&self, input: &[u8]) -> bool {
        let zipped = match bundle::split(input) {
            ([], parts) => fuzzing::zip("", &bundle::folder(&parts)),
            _ => None,
        };
        let games = ZIPPED_GAMES.into_iter().filter_map(find_game);
        games.filter(|game| fuzzing::upload(*game, zipped.as_deref().unwrap_or(input))).count() > 0
    }
}

/// Rosters, as spreadsheets and learning platforms save them.
pub struct Rosters;

impl Target for Rosters {
    fn seeds(&self) -> Vec<Vec<u8>> {
        let utf16 = ROSTERS[2].encode_utf16().flat_map(u16::to_le_bytes).collect();
        ROSTERS.map(Vec::from).into_iter().chain([utf16]).collect()
    }

    fn run(&self, input: &[u8]) -> bool {
        fuzzing::roster(input) > 0
    }
}
