// The preview of a roster, as an instructor who brings a platform's export sees it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { screenshot, startServer } from "./harness.js";
import { chooseFile, enrol, findings, openDashboard, PHONE, press } from "./lab.js";

const CANVAS = `Student,ID,SIS User ID,SIS Login ID,Section,Snake (501)
    Points Possible,,,,,10
"A, Student",9001,1,sa,Lab 1,
Student B,9002,2,sb,Lab 1,
<b>Student E</b>,9005,,se,Lab 2,
Ren?e F,9006,6,sf,Lab 2,
"Student, Test",9999,,0f3c,Lab 1,
`;

async function preview(page, content) {
  const importer = page.getByRole("button", { name: "Import a roster" });
  await chooseFile(page, importer, "class.csv", content);
  return page.getByRole("dialog");
}

/** Waits for the preview to follow the last correction, and gives its rows without their buttons. */
async function rowsOf(dialog) {
  await dialog.locator('[aria-busy="false"]').waitFor();
  const rows = await dialog.locator("tbody tr").allInnerTexts();
  const plain = (row) => row.replace(/[\u2066-\u2069]|Leave out|Include/g, "").replace(/\s+/g, " ");
  return rows.map((row) => plain(row).trim());
}

const namesOn = async (server) => (await server.api("api/admin/roster")).map(({ name }) => name);

test("a preview says who is new, who is dropped and what is no student, and changes nothing", async () => {
  const server = await startServer();
  const names = ["Student A", "Student B", "Student C", "Student D"];
  const [{ code }] = await enrol(server, names);
  const page = await openDashboard(server, "class");
  const dialog = await preview(page, CANVAS);
  assert.deepEqual(await rowsOf(dialog), [
    "Student C 3 dropped",
    "Student D 4 dropped",
    "Points Possible · 10 not a person",
    "Student, Test · 9999 · 0f3c · Lab 1 test student",
    "Ren?e F garbled? 6 new",
    "<b>Student E</b> se new",
    "A, Student 1 keeps their code; was Student A",
    "Student B 2 keeps their code",
  ]);
  assert.equal(await dialog.getByLabel("Student id").inputValue(), "3");
  await screenshot(page, "roster-preview");
  assert.deepEqual(await findings(page, "the preview"), []);
  await press(dialog, "Dropped 2");
  assert.equal((await rowsOf(dialog)).length, 2);
  await press(dialog, "Cancel");
  assert.deepEqual(await namesOn(server), names);

  await preview(page, CANVAS);
  await press(dialog, "Leave out line 6");
  await press(dialog, "Import 3 students and drop 2");
  await page.getByText("Imported 3 students: 1 new, 2 dropped.").waitFor();
  assert.deepEqual(await namesOn(server), ["A, Student", "Student B", "<b>Student E</b>"]);
  assert.equal((await server.api("api/admin/roster"))[0].code, code);
});

test("on a phone, unknown headings, a faulty row and Mac accents are corrected", async () => {
  const server = await startServer();
  const page = await openDashboard(server, "class", PHONE);
  // In Mac Roman, 0x8e is é and 0x9f is ü.
  const file = "Kin;Called;Ticket\nM\x9fller;Zo\x8e;007\nB;Student;008\nC;Student;008\n";
  const dialog = await preview(page, Buffer.from(file, "latin1"));
  await dialog.getByText("No heading says where the names are").waitFor();
  assert.ok(await dialog.getByRole("button", { name: "Import" }).isDisabled());
  for (const [label, column] of [
    [/^Name/, "2"],
    [/^Last name/, "1"],
    [/^Student id/, "3"],
  ]) {
    await dialog.getByLabel(label).selectOption(column);
    await rowsOf(dialog);
  }
  await dialog.getByText("Line 4 of the roster: Student C has the id 008").waitFor();
  await screenshot(page, "roster-problem-phone");
  await press(dialog, "Leave out line 4");
  assert.ok(!(await rowsOf(dialog)).join().includes("Zoé Müller"));
  await screenshot(page, "roster-garbled-phone");
  await dialog.getByLabel(/^Encoding/).selectOption("Western (Mac)");
  assert.ok((await rowsOf(dialog)).includes("Zoé Müller 007 new"));
  await press(dialog, "Import 2 students");
  await page.getByText("Imported 2 students.").waitFor();
  assert.deepEqual(await namesOn(server), ["Zoé Müller", "Student B"]);
});
