//! Files in the layouts that platforms and registrars export.

use super::{Platform::*, SkipReason::*, *};

const BY_EMAIL: [&str; 2] = ["Zoé Müller|z@example.edu", "Bo O'Neil|b@example.edu"];

fn reasons(file: &str) -> Vec<(u32, SkipReason)> {
    read(file).unwrap().skipped.iter().map(|row| (row.line, row.reason)).collect()
}

#[test]
fn each_platforms_export_gives_the_schools_ids() {
    for (platform, file) in [
        (
            Canvas,
            "Student Name,Student ID,Student SIS ID,Email,Section Name\n\
             Zoé Müller,51,007,z@example.edu,L1\nBo O'Neil,52,0120,b@example.edu,L1\n",
        ),
        (
            Canvas,
            "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Role (7)\n    Puntos posibles,,,,,,10\n\
             Müller,Zoé,51,007,zm,L1,9\nO'Neil,Bo,52,0120,bo,L1,\nStudent,Test,53,,a1b2,L1,\n",
        ),
        (
            Canvas,
            "name,canvas_user_id,user_id,login_id,sections,group_name\n\
             Zoé Müller,51,007,zm,L1,Red\nBo O'Neil,52,0120,bo,L1,Red\n",
        ),
        (
            Canvas,
            "name,id,sis_id,section,section_id,section_sis_id\n\
             Zoé Müller,51,007,L1,4,X\nBo O'Neil,52,0120,L1,4,X\n",
        ),
        (
            Blackboard,
            "\"Last Name\"\t\"First Name\"\t\"Username\"\t\"Student ID\"\t\"Last Access\"\t\"Availability\"\n\
             Müller\tZoé\tzm\t007\t\tYes\nO'Neil\tBo\tbo\t0120\t\tYes\nT_PreviewUser\tT\tt_previewuser\t\t\tYes\n",
        ),
        (
            Brightspace,
            "OrgDefinedId,Username,Last Name,First Name,Email,End-of-Line Indicator\n\
             #007,#zm,Müller,Zoé,z@example.edu,#\n#0120,#bo,O'Neil,Bo,b@example.edu,#\n#d1,#d1,Student,Demo,,#\n",
        ),
        (
            Plain,
            "First Name,Last Name,SID,Email,Role\nZoé,Müller,007,z@example.edu,Student\n\
             Teacher,T,,t@example.edu,Instructor\nBo,O'Neil,0120,b@example.edu,Student\nHelper,H,9,h@example.edu,TA\n",
        ),
        (
            Plain,
            "Identifiant unique*;Premier prénom*;Deuxième prénom;Nom de famille*;Division*\n\
             007;Zoé;;Müller;2A\n0120;Bo;Jean;O'Neil;2A\n",
        ),
        (
            Plain,
            "Perm #,Student Last,Student First Middle,Section,Email\n\n\
             007,Müller,Zoé,01,z@example.edu\n0120,O'Neil,Bo,01,b@example.edu\n",
        ),
        (
            Plain,
            "STUDENT_ID,LEGAL_LAST_NAME,STUDENT_FIRST_NAME,Registration Status\n\
             007,Müller,Zoé,Registered\n9,Gone,G,Drop/Delete\n0120,O'Neil,Bo,Registered\n",
        ),
        (
            Plain,
            "Code étudiant;Nom de l'étudiant;Prénom de l'étudiant\n007;Müller;Zoé\n0120;O'Neil;Bo\n",
        ),
        (Plain, "Name (Last),Name (First),ID\nMüller,Zoé,007\nO'Neil,Bo,0120\n"),
        (
            Plain,
            "Roll No.,Preferred name,Name of the Student\n007,Zo,Zoé Müller\n0120,,Bo O'Neil\n",
        ),
        (Plain, "ID,Preferred name,Legal name\n007,Zo,Zoé Müller\n0120,,Bo O'Neil\n"),
        (
            Plain,
            "ID,Surname,Last access,Parent's first name,Chosen first name\n007,Müller,,P,Zoé\n0120,O'Neil,,P,Bo\n",
        ),
        (Plain, "Name,Preferred first name,Andrew ID\nZoé Müller,Zoé,007\nBo O'Neil,,0120\n"),
    ] {
        let roster = read(file).unwrap();
        assert_eq!(roster.layout.platform, platform, "{file}");
        assert_eq!(pairs_of(roster), EXPECTED, "{file}");
    }
}

#[test]
fn moodle_is_read_in_each_language_with_or_without_its_id_numbers() {
    for header in [
        "First name,Last name,ID number,Institution,Department,Email address",
        "Prénom,Nom de famille,Numéro d’identification,Institution,Département,Adresse de courriel",
        "Vorname,Nachname,ID-Nummer,Institution,Abteilung,E-Mail-Adresse",
        "Nombre,Apellido(s),Número de ID,Institución,Departamento,Dirección de correo",
        "Nom,Cognoms,Número ID,Institució,Departament,Adreça electrònica",
        "Nome,Sobrenome,Número de identificação,Instituição,Departamento,Endereço de email",
        "Nome,Cognome,Codice identificativo,Istituzione,Dipartimento,Indirizzo email",
        "Voornaam,Achternaam,ID-nummer,Instelling,Afdeling,E-mailadres",
        "Imię,Nazwisko,Numer ID,Instytucja,Wydział,E-mail",
        "Имя,Фамилия,Индивидуальный номер,Учреждение,Отдел,Адрес электронной почты",
        "名,姓,IDナンバー,所属組織,部署,メールアドレス",
    ] {
        let file = |[z, b]: [&str; 2]| {
            format!("{header}\nZoé,Müller,{z},,,z@example.edu\nBo,O'Neil,{b},,,b@example.edu\n")
        };
        assert_eq!(pairs(file(["007", "0120"])), EXPECTED, "{header}");
        assert_eq!(pairs(file(["", ""])), BY_EMAIL, "{header}");
        assert_eq!(read(file(["", ""])).unwrap().layout.platform, Moodle, "{header}");
    }
    let grading = "Identifier,Full name,Email address\n\
                   Participant 1,Zoé Müller,z@example.edu\nParticipant 2,Bo O'Neil,b@example.edu\n";
    assert_eq!(pairs(grading), BY_EMAIL);
}

#[test]
fn google_classrooms_rows_of_dates_and_points_are_not_people() {
    for [dates, points, average] in
        [["Date", "Points", "Class average"], ["Päivä", "Pisteet", "Keskiarvo"]]
    {
        let file = format!(
            "Last Name,First Name,Email Address,Lab\n{dates},,,1-Oct-30\n{points},,,50\n\
             Müller,Zoé,z@example.edu,40\nO'Neil,Bo,b@example.edu,\n{average},,,40\n"
        );
        assert_eq!(pairs(&file), BY_EMAIL);
        assert_eq!(reasons(&file), [2, 3, 6].map(|line| (line, NotAPerson)));
    }
    let people = "Last Name,First Name,Email\nSolo,,\nDate,Di,\nMean,,m@example.edu\n";
    assert_eq!(pairs(people), ["Solo|", "Di Date|", "Mean|m@example.edu"]);
}

#[test]
fn each_row_that_is_left_out_has_its_reason() {
    let file = "Name,SIS User ID,Role,Status\nBo,1,StudentEnrollment,\nBo,1,Student,\n\
                Cy,2,Non-editing teacher,\nDi,3,\"Student, Tutor\",\nEd,4,Student,Withdrawn\n\
                Test Student,,,\nFay,5,TaEnrollment,\nGil,6,Auditor,\n";
    assert_eq!(pairs(file), ["Bo|1", "Di|3", "Gil|6"]);
    let expected = [(3, Repeated), (4, Staff), (6, Withdrawn), (7, TestStudent), (8, Staff)];
    assert_eq!(reasons(file), expected);
    for roles in ["Bo,Designer\nCy,Programmer", "Bo,\nCy,\nDi,Teacher", "Bo,TA\nCy,TA"] {
        assert_eq!(pairs(format!("Name,Role\n{roles}")), ["Bo|", "Cy|"], "{roles}");
    }
}

#[test]
fn every_part_of_a_surname_is_kept() {
    let spanish =
        "Nombre;Primer apellido;Segundo apellido;Email\nAna;Uno;Dos;a@example.edu\nBo;Tres;;\n";
    assert_eq!(pairs(spanish), ["Ana Uno Dos|a@example.edu", "Bo Tres|"]);
    assert_eq!(pairs("Achternaam;Tussenvoegsel;Roepnaam\nBerg;van de;Bo\n"), ["Bo van de Berg|"]);
}

#[test]
fn github_classrooms_identifier_stands_in_for_a_name() {
    let file = "identifier,github_username,github_id,name\nzm7,zoe,11,Zoé Müller\nBo O'Neil,bo,12,\ncy9,,,\n";
    assert_eq!(pairs(file), ["Zoé Müller|zm7", "Bo O'Neil|Bo O'Neil", "cy9|cy9"]);
}

#[test]
fn a_student_whose_id_is_blank_gets_their_login_or_address() {
    let file = "Student,ID,SIS User ID,SIS Login ID,Email\nAda,51,007,ada,\nBo,52,,bo,b@example.edu\n\
                Cy,53,N/A,,c@example.edu\nDi,54,-,,\n";
    assert_eq!(pairs(file), ["Ada|007", "Bo|bo", "Cy|c@example.edu", "Di|54"]);
}

#[test]
fn another_persons_address_is_no_id() {
    assert_eq!(
        pairs("Name,Advisor email,Group ID\nAda,a@example.edu,1\nBo,b@example.edu,2\n"),
        ["Ada|", "Bo|"]
    );
}

#[test]
fn staff_and_those_who_left_are_found_under_a_role_or_a_status() {
    for (heading, stays, goes, reason) in [
        ("Registration Status", "**Web Registered**", "Web Drop", Withdrawn),
        ("Registration Status", "Add/Drop", "Course Withdrawal", Withdrawn),
        ("Status", "Not dropped", "Dropped - no show", Withdrawn),
        ("Status", "Enrolled", "Un-enrolled", Withdrawn),
        ("Situação", "Matriculado", "Trancado", Withdrawn),
        ("Estado", "Baja California", "Baja temporal", Withdrawn),
        ("Rolle/Status", "Kursmitglied", "Kursadministrator", Staff),
        ("Status", "autor", "dozent", Staff),
        ("Status", "autor", "tutor", Staff),
    ] {
        let file = format!("Name,ID,{heading}\nBo,1,{stays}\nCy,2,{goes}\n");
        assert_eq!(reasons(&file), [(3, reason)], "{file}");
    }
}

#[test]
fn names_and_ids_are_found_under_other_countries_headings() {
    for (file, expected) in [
        ("No.,Student No.,Surname,Other Names\n1,007,Müller,Zoé Anne", "Zoé Anne Müller|007"),
        ("Surname,Other names,First name\nMüller,Anne,Zoé", "Zoé Müller|"),
        ("STT,MSSV,Họ và tên đệm,Tên\n1,007,Nguyễn Văn,An", "Nguyễn Văn An|007"),
        ("Họ,Tên\nHồ,An", "Hồ An|"),
        ("№;Фамилия;Имя;Номер зачётной книжки\n1;Иванов;Иван;007", "Иван Иванов|007"),
    ] {
        assert_eq!(pairs(file), [expected]);
    }
}
