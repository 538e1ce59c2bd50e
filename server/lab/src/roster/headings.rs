//! What learning platforms and spreadsheets call their columns, as [`normalize_heading`] spells it.

const FULL_NAME: &[&str] = &[
    "fullname",
    "studentname",
    "studentfullname",
    "studentsname",
    "nameofstudent",
    "name",
    "displayname",
    "student",
    "students",
    "names",
    "sortablename",
    "learner",
    "learnername",
    "participant",
    "participantname",
    "pupil",
    "pupilname",
    "player",
    "firstnamesurname",
    "firstnamelastname",
    "lastnamefirstname",
    "nomcomplet",
    "nomprenom",
    "nometprenom",
    "prenomnom",
    "etudiant",
    "eleve",
    "nom",
    "vollstandigername",
    "nombrecompleto",
    "nombre",
    "alumno",
    "estudiante",
    "nomecompleto",
    "nome",
    "naam",
    "namn",
    "navn",
    "姓名",
    "氏名",
    "名前",
    "이름",
    "фио",
];
const FIRST_NAME: &[&str] = &[
    "firstname",
    "firstnames",
    "givenname",
    "givennames",
    "forename",
    "forenames",
    "first",
    "given",
    "fname",
    "studentfirstname",
    "preferredfirstname",
    "prenom",
    "prenoms",
    "vorname",
    "nombre",
    "nombres",
    "nome",
    "voornaam",
    "fornamn",
    "fornavn",
    "imie",
    "имя",
];
const LAST_NAME: &[&str] = &[
    "lastname",
    "surname",
    "surnames",
    "familyname",
    "last",
    "family",
    "lname",
    "studentlastname",
    "studentsurname",
    "nomdefamille",
    "nachname",
    "familienname",
    "apellido",
    "apellidos",
    "cognome",
    "sobrenome",
    "achternaam",
    "efternamn",
    "etternavn",
    "nazwisko",
    "фамилия",
];
/// Beside a column of first names, these hold last names.
const LAST_NAME_IF_PAIRED: &[&str] = &["nom", "name", "naam"];
/// One of these words followed by one of [`ID_KINDS`] heads the column of the school's own id.
const ID_OWNERS: &[&str] = &[
    "student",
    "university",
    "campus",
    "school",
    "college",
    "matriculation",
    "matric",
    "registration",
    "reg",
    "enrolment",
    "enrollment",
    "admission",
    "roll",
    "candidate",
    "learner",
    "pupil",
];
const ID_KINDS: &[&str] = &["id", "idnumber", "idno", "number", "no", "num", "nr", "code"];
/// These headings also name the school's own id.
const SCHOOL_ID: &[&str] = &[
    "sisuserid",
    "sisid",
    "idnumber",
    "idno",
    "orgdefinedid",
    "sid",
    "emplid",
    "matrikelnummer",
    "matrikelnr",
    "matrnr",
    "matricule",
    "matricula",
    "matricola",
    "numeroetudiant",
    "numerodetudiant",
    "netudiant",
    "noetudiant",
    "numerodidentification",
    "numerodeid",
    "idnummer",
    "studentnummer",
    "学号",
    "学籍番号",
    "학번",
];
/// These columns serve as an id if the school's own is missing. The platform's id comes first.
const OTHER_ID: &[&str] = &[
    "id",
    "uid",
    "userid",
    "identifiant",
    "identifier",
    "netid",
    "unikey",
    "sisloginid",
    "loginid",
    "login",
    "username",
    "email",
    "emailaddress",
    "studentemail",
    "emailadresse",
    "adressedecourriel",
    "courriel",
    "mail",
];

/// The indexes of a roster's columns, from 0.
#[derive(Debug)]
pub struct Columns {
    /// The column of full names, or the columns of first and last names.
    pub names: Vec<usize>,
    /// The columns that may hold an id, the best first.
    pub ids: Vec<usize>,
    /// Whether this is a gradebook of Canvas, which has rows that are not students.
    pub canvas: bool,
}

impl Columns {
    /// Reads a row as a header. Returns `None` if no cell heads a column of names.
    pub fn of(cells: &[String]) -> Option<Self> {
        let headings: Vec<_> = cells.iter().map(|cell| normalize_heading(cell)).collect();
        let all = |known: &[&str]| -> Vec<usize> {
            let column = |known: &&str| headings.iter().position(|heading| heading == known);
            known.iter().filter_map(column).collect()
        };
        let best = |known| all(known).first().copied();
        let last = best(LAST_NAME).or_else(|| best(LAST_NAME_IF_PAIRED));
        let names = match (best(FIRST_NAME), last, best(FULL_NAME)) {
            (Some(first), Some(last), _) => vec![first, last],
            (None, Some(last), Some(name)) if headings[name] == "name" && name != last => {
                vec![name, last]
            }
            (first, last, full) => vec![full.or(first).or(last)?],
        };
        let headed = |owner: &str, kind: &str| {
            headings.iter().position(|heading| heading.strip_prefix(owner) == Some(kind))
        };
        let owned =
            |owner: &'static &str| ID_KINDS.iter().filter_map(move |kind| headed(owner, kind));
        let ids = ID_OWNERS.iter().flat_map(owned).chain(all(SCHOOL_ID)).chain(all(OTHER_ID));
        Some(Self {
            names,
            ids: ids.collect(),
            canvas: best(&["sisloginid", "sisuserid"]).is_some(),
        })
    }

    /// Scores how likely this row is to be the header, rather than a title with the word "name".
    pub fn confidence(&self) -> usize {
        self.names.len() + self.ids.len().min(1)
    }
}

/// Removes a heading's case, accents, punctuation and bracketed remarks. `#` becomes "number".
pub fn normalize_heading(heading: &str) -> String {
    let heading =
        heading.split(['(', '[']).find(|part| !part.trim().is_empty()).unwrap_or_default();
    let plain = |c| match c {
        'à'..='å' => 'a',
        'è'..='ë' | 'ę' => 'e',
        'ì'..='ï' => 'i',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        'º' => 'o',
        c => c,
    };
    let heading = heading.to_lowercase().replace('#', "number");
    heading.chars().map(plain).filter(|c| c.is_alphanumeric()).collect()
}
