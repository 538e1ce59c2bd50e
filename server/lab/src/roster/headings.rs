//! What learning platforms, registrars and spreadsheets call their columns.

use std::{collections::HashMap, sync::LazyLock};

use serde::{Deserialize, Serialize};

use crate::text::search_key;

/// What a column holds. Of the ids, an earlier one makes the better student id. The names in JSON
/// are a stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Name,
    FirstName,
    /// The Dutch "van der", which has a column of its own.
    LastNamePrefix,
    LastName,
    SecondLastName,
    /// The school's own number for the student.
    SchoolId,
    /// Canvas's own number, which is never the school's.
    CanvasId,
    /// An id whose heading does not say who gave it.
    Id,
    Login,
    Email,
    /// Any further id. This is the only field that several columns may hold.
    OtherId,
    Github,
    Section,
    Role,
    Status,
}

impl Field {
    pub fn is_name(self) -> bool {
        self <= Self::SecondLastName
    }

    pub fn is_id(self) -> bool {
        (Self::SchoolId..=Self::Github).contains(&self)
    }
}

/// Each field's headings, the best first. They are compared as [`normalize_heading`] spells them.
const HEADINGS: &[(Field, &str)] = &[
    (
        Field::Name,
        "Full name|Student name|Student full name|Student's name|Name of student|Name|\
         Display name|Student|Students|Names|Sortable name|Learner|Participant|Participant name|\
         Pupil|Player|First name / Surname|First name / Last name|Last name, First name|\
         Surname, First name|Name and surname|Last, First|Last, First Middle|Nom complet|\
         Nom, prénom|Nom et prénom|Prénom / Nom|Prénom / Nom de famille|Étudiant|Élève|Nom|\
         Vollständiger Name|Vorname / Nachname|Name, Vorname|Nachname, Vorname|Nombre completo|\
         Apellidos y nombre|Apellidos y nombres|Apellidos, nombre|Nombre y apellidos|\
         Nombre / Apellido|Nombre|Alumno|Alumno/a|Estudiante|Nome completo|Cognome e nome|\
         Nome e cognome|Nominativo|Nome|Aluno|Volledige naam|Naam|Namn|Navn|Nimi|Imię i nazwisko|\
         Nazwisko i imię|Jméno|Név|Ad Soyad|Adı Soyadı|Họ và tên|Họ tên|Nama|Nama lengkap|\
         Ονοματεπώνυμο|ФИО|ПІБ|שם מלא|الاسم|الاسم الكامل|姓名|氏名|名前|성명|이름",
    ),
    (
        Field::FirstName,
        "First name|First names|Given name|Given names|Forename|Forenames|First|Given|FName|\
         First Middle|First and middle name|First middle name|Name first|Prénom|Prénoms|\
         Premier prénom|Prénom 1|Prénom usuel|Vorname|Vornamen|Rufname|Nombres|Primer nombre|\
         Nombre de pila|Primeiro nome|Nome próprio|Voornaam|Roepnaam|Förnamn|Fornavn|Etunimi|Imię|\
         Křestní jméno|Keresztnév|Prenume|Ad|Adı|Nama depan|Όνομα|Имя|Ім'я|שם פרטי|الاسم الأول|名|\
         名字",
    ),
    (Field::LastNamePrefix, "Tussenvoegsel|Tussenvoegsels|Voorvoegsel|Voorvoegsels"),
    (
        Field::LastName,
        "Last name|Last names|Surname|Surnames|Family name|Last|Family|LName|Name last|\
         Nom de famille|Nom d'usage|Nom usuel|Nom de naissance|Nom patronymique|Nachname|\
         Familienname|Zuname|Apellido|Apellidos|Primer apellido|Apellido paterno|Apellido 1|\
         1er apellido|Cognoms|Primer cognom|Cognom 1|Cognome|Sobrenome|Apelido|Último nome|\
         Achternaam|Efternamn|Efternavn|Etternavn|Sukunimi|Nazwisko|Příjmení|Vezetéknév|\
         Nume de familie|Soyad|Soyadı|Nama akhir|Nama belakang|Επώνυμο|Επίθετο|Фамилия|Прізвище|\
         שם משפחה|الاسم الأخير|اسم العائلة|姓|姓氏|성|\
         Họ và tên đệm|Họ và tên lót|Họ và chữ lót|Họ tên đệm|Họ đệm|Họ lót",
    ),
    (
        Field::SecondLastName,
        "Second last name|Second surname|Segundo apellido|Apellido materno|Apellido 2|\
         2º apellido|Segon cognom|Cognom 2",
    ),
    (Field::SchoolId, "Student SIS ID|SIS User ID"),
    (Field::SchoolId, MOODLE_IDS),
    (
        Field::SchoolId,
        "SIS ID|ID No|OrgDefinedId|SID|EMPLID|Perm #|Perm|UIN|PID|PUID|CWID|Banner ID|\
         Matrikelnummer|Matrikelnr|Matr.-Nr|Mtknr|Matricule|Matrícula|Número de matrícula|\
         Matricola|Numéro étudiant|Numéro d'étudiant|N° étudiant|N° d'étudiant|No étudiant|\
         Code étudiant|Code permanent|Identifiant unique|INE|NIA|NIU|Número de alumno|\
         Número de estudiante|Número de aluno|Studentnummer|Opiskelijanumero|Numer indeksu|\
         Nr albumu|Numer albumu|Öğrenci No|NIM|MSSV|学号|學號|学籍番号|学生番号|학번|Mã sinh viên|\
         Mã số sinh viên|Mã SV|Номер зачетной книжки|№ зачетной книжки|Зачетная книжка|\
         Номер зачетки|Номер студенческого билета|№ студенческого билета|Студенческий билет|\
         Номер залікової книжки",
    ),
    (Field::CanvasId, "Canvas user ID|Canvas ID"),
    (Field::Id, "ID|UID|User ID|Identifiant|Identifier"),
    (
        Field::Login,
        "NetID|Unikey|SIS Login ID|Login ID|Login|Username|Uniqname|Nom d'utilisateur|\
         Anmeldename|Benutzername|Nombre de usuario|Usuario|Nom d'usuari|Nome utente|\
         Nome de usuário|Nome de utilizador|Identificação de usuário|Gebruikersnaam|Användarnamn|\
         Brukernavn|Brugernavn|Käyttäjätunnus|Nazwa użytkownika|Логин|用户名|ユーザ名",
    ),
    (
        Field::Email,
        "Email|Email address|Email ID|E-Mail-Adresse|Adresse de courriel|Adresse e-mail|\
         Adresse mail|Courriel|Mail|Dirección de correo|Dirección de correo electrónico|\
         Correo electrónico|Correo|Indirizzo email|Endereço de email|E-mailadres",
    ),
    (Field::OtherId, "Integration ID|DNI"),
    (Field::Github, "GitHub username|GitHub|GitHub login|GitHub handle"),
    (Field::Section, "Section|Sections|Section name"),
    (
        Field::Role,
        "Role|Roles|Course role|Role name|Enrollment type|Rolle|Rollen|Rol|Ruolo|Ruoli|Papel|Papéis|\
         Role/Status|Rolle/Status",
    ),
    (
        Field::Status,
        "Enrollment status|Enrolment status|Registration status|Status note|Status|\
         Student status|Anmeldestatus|Statut|Situação|Situação da matrícula|Situación|Estado|Stato|\
         Статус",
    ),
];

/// What Moodle calls its ID number, in each language.
pub const MOODLE_IDS: &str = "ID number|Numéro d'identification|ID-Nummer|Número de ID|Número ID|\
    Número de identificación|Número de identificação|Codice identificativo|Numer ID|\
    Tunnistenumero|Identifikační číslo|Индивидуальный номер|מספר זיהוי|IDナンバー";

/// One of these words followed by one of [`ID_KINDS`] heads the column of the school's own id.
const ID_OWNERS: &str = "student|university|campus|school|college|matriculation|matric|\
    registration|reg|enrolment|enrollment|admission|roll|candidate|learner|pupil";
const ID_KINDS: &str = "id|idnumber|idno|number|no|num|nr|code";

/// These may stand before or after a heading, as in "Student Last" and "Nom de l'étudiant". One
/// that holds another comes before it.
const QUALIFIERS: &str = "ofthestudent|ofstudent|students|student|pupil|learner|user|legal|\
    official|primary|preferred|campus|school|university|institutional|deletudiant|etudiant|\
    deleleve|eleve|delalumno|delestudiante|institucional|doaluno";

/// Every heading with its field and its rank.
static KNOWN: LazyLock<HashMap<String, (Field, usize)>> = LazyLock::new(|| {
    let listed = HEADINGS.iter().flat_map(|(field, headings)| {
        headings.split('|').map(|heading| (normalize_heading(heading), *field))
    });
    let (sis, rest): (Vec<_>, Vec<_>) = listed.partition(|(heading, _)| heading == "studentsisid");
    let owned = ID_OWNERS.split('|').flat_map(|owner| {
        ID_KINDS.split('|').map(move |kind| (format!("{owner}{kind}"), Field::SchoolId))
    });
    let all = sis.into_iter().chain(owned).chain(rest).enumerate();
    all.map(|(rank, (heading, field))| (heading, (field, rank))).collect()
});

/// Returns what a column holds, and a rank that is lower for a surer heading.
pub fn field_of(heading: &str) -> Option<(Field, usize)> {
    if title_of_grade_column(heading).is_some() {
        return None;
    }
    // Without its accent, this Vietnamese heading is a common surname.
    if heading.to_lowercase() == "họ" {
        return Some((Field::LastName, KNOWN.len()));
    }
    // In "Name (first)", the brackets are part of the heading.
    let whole = normalize_heading(&heading.replace('(', " "));
    let heading = if KNOWN.contains_key(&whole) { whole } else { normalize_heading(heading) };
    let unqualified = || {
        let rest = QUALIFIERS.split('|').fold(heading.as_str(), |rest, word| {
            rest.strip_prefix(word).or_else(|| rest.strip_suffix(word)).unwrap_or(rest)
        });
        // A preferred name is often blank, or only a first name.
        let doubt = if heading.contains("preferred") { 2 } else { 1 };
        KNOWN.get(rest).map(|(field, rank)| (*field, rank + doubt * KNOWN.len()))
    };
    KNOWN.get(&heading).copied().or_else(unqualified)
}

/// Returns true if a heading that is not listed still speaks of a student's first or last name.
pub fn mentions(heading: &str, field: Field) -> bool {
    let heading = normalize_heading(heading);
    let has = |words: &str| words.split('|').any(|word| heading.contains(word));
    let is_first = has("first|given|forename|othername|prenom|vorname");
    let is_last = has("last|surname|family|famille|nachname|apellido|cognom");
    let is_wanted =
        if field == Field::FirstName { is_first && !is_last } else { is_last && !is_first };
    is_wanted
        && has("name|nom|apellido")
        && !has("contact|parent|guardian|advisor|instructor|teacher|former|previous|deuxieme")
}

/// Returns the title in a heading that carries a platform's id for a column of marks. Canvas writes
/// `Lab 1 (501)`, and Blackboard `Lab 1 [Total Pts: 10 Score] |501`.
pub fn title_of_grade_column(heading: &str) -> Option<&str> {
    let is_id = |(_, id): &(&str, &str)| id.parse::<u64>().is_ok();
    let canvas = || Some(heading.strip_suffix(')')?.rsplit_once(" (").filter(is_id)?.0);
    let blackboard = || {
        let (title, _) = heading.rsplit_once('|').filter(is_id)?;
        Some(title.rsplit_once(" [").map_or(title, |(title, _)| title))
    };
    canvas().or_else(blackboard).map(str::trim)
}

/// Removes a heading's case, accents, punctuation and bracketed remarks. `#` becomes "number".
pub fn normalize_heading(heading: &str) -> String {
    let heading =
        heading.split(['(', '[', '（']).find(|part| !part.trim().is_empty()).unwrap_or_default();
    search_key(heading).replace('#', "number").chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Returns true if `list`, whose items are separated by `|`, has this item.
pub fn is_among(item: &str, list: &str) -> bool {
    list.split('|').any(|listed| listed == item)
}
