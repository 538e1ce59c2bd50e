//! Reads the names that Canvas and Moodle give to the files in a class's download.

/// What a platform's name for a file or folder tells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Upload {
    /// The student's name and the platform's number for them, which all their files share.
    pub student: String,
    pub is_late: bool,
    /// The student's own name for it. It is empty for the folder that holds all their files.
    pub name: String,
    /// Canvas's number for the file, which is higher for a later one.
    pub number: Option<u64>,
}

impl Upload {
    pub fn parse(entry: &str) -> Option<Self> {
        Self::moodle(entry).or_else(|| Self::canvas(entry))
    }

    /// Reads `Ada Lovelace_12_assignsubmission_file_game.zip`. A folder's name stops after `file`.
    fn moodle(entry: &str) -> Option<Self> {
        let (student, rest) = entry.split_once("_assignsubmission_")?;
        let (_, name) = rest.split_once('_').unwrap_or_default();
        Some(Self { student: student.into(), is_late: false, name: name.into(), number: None })
    }

    /// Reads `lovelaceada_LATE_12_345_game.zip`, or `anon_Xy3Zq_345_game.zip` from anonymous marking.
    /// A typed answer or a link has `text.html` or `link.html` in place of the last two parts.
    fn canvas(entry: &str) -> Option<Self> {
        let parts: Vec<_> = entry.split('_').collect();
        let is_number = |part: &str| !part.is_empty() && part.bytes().all(|c| c.is_ascii_digit());
        let is_late = |part: &&str| ["LATE", "late"].contains(part);
        let first = usize::from(parts.first().is_some_and(is_late));
        let is_anonymous = parts.get(first) == Some(&"anon");
        let id = if is_anonymous {
            first + 1
        } else {
            1 + parts[1..].iter().position(|it| is_number(it))?
        };
        let (number, name) = match parts.get(id + 1..)? {
            [name @ ("text.html" | "link.html")] => (None, (*name).into()),
            [number, name @ ..] if is_number(number) && !name.is_empty() => {
                (Some(number.parse().ok()?), name.join("_"))
            }
            _ => return None,
        };
        let (late, mut student): (Vec<_>, Vec<_>) = parts[..id].iter().copied().partition(is_late);
        // Canvas writes a student's name in lower case, so capitals show some other scheme.
        if student.iter().any(|part| part.chars().any(char::is_uppercase)) {
            return None;
        }
        student.push(parts[id]);
        Some(Self { student: student.join("_"), is_late: !late.is_empty(), name, number })
    }
}

/// Returns a file's name without the `-1` that Canvas adds when a name is handed in again.
pub(super) fn first_name(name: &str) -> Option<String> {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let (stem, count) = stem.rsplit_once('-')?;
    let is_count = count.len() <= 2 && count.parse::<u8>().is_ok() && !stem.is_empty();
    is_count.then(|| format!("{stem}{extension}"))
}

#[cfg(test)]
mod tests {
    use super::{Upload, first_name};

    #[test]
    fn each_platforms_names_give_the_student_and_the_file() {
        for (entry, student, is_late, name) in [
            ("lovelaceada_12_345_my_game_1_2_.zip", "lovelaceada_12", false, "my_game_1_2_.zip"),
            ("lovelaceada_LATE_12_345_App-1.java", "lovelaceada_12", true, "App-1.java"),
            ("de_müller--bo_late_7_8_a.py", "de_müller--bo_7", true, "a.py"),
            ("LATE_anon_Xy3Zq_345_a.zip", "anon_Xy3Zq", true, "a.zip"),
            ("team4_12_link.html", "team4_12", false, "link.html"),
            ("Ada Lovelace_12_assignsubmission_file_", "Ada Lovelace_12", false, ""),
            ("Participant_12_assignsubmission_file", "Participant_12", false, ""),
            ("Bo_3_assignsubmission_file_my_game.zip", "Bo_3", false, "my_game.zip"),
        ] {
            let upload = Upload::parse(entry).unwrap();
            assert_eq!((&*upload.student, upload.is_late, &*upload.name), (student, is_late, name));
        }
        for entry in ["", "_", "anon", "main.py", "level_1_2.txt", "1_2_a.zip", "CS_21_4901_a.zip"]
        {
            assert_eq!(Upload::parse(entry), None, "{entry}");
        }
    }

    #[test]
    fn only_a_small_count_is_taken_off_a_name() {
        let names = ["main-2.py", "run-1", "level-1-1.txt", "a-2024.zip", "-1.py", "a-b.py"];
        let expected = [Some("main.py"), Some("run"), Some("level-1.txt"), None, None, None];
        assert_eq!(names.map(first_name), expected.map(|it| it.map(String::from)));
    }
}
