//! Work that is handed in on one node is kept, marked and erased on all.

use labcade_harness::{HandIn, eventually, text};
use serde_json::json;

use super::Nats;

#[test]
fn a_receipt_outlives_its_node_and_erase_reaches_every_copy() {
    let nats = Nats::start();
    let [mut a, b, c] = nats.three();
    let [ada] = a.enrol(["Ada"]);
    let [_, worker] = a.add_staff("Worker", "worker");
    let hand_in = HandIn::set(&b, json!({"checklist": "snake", "points": 5}));
    // The file is longer than any NATS message may be.
    let work = "Ada's own words\n".repeat(200_000);
    let id = hand_in.submit(&a, &ada, "a.py", &work);
    a.kill();

    let lease = b.as_staff(&worker, "POST /api/worker/jobs", r#"{"batch":true}"#).ok().json();
    let report = json!({"marked": {"status": "marked", "checks": [{"id": "a", "passed": true, "points": 1}]}});
    c.as_staff(
        &worker,
        &format!("PUT /api/worker/jobs/{}/result", text(&lease["id"])),
        report.to_string(),
    )
    .ok();
    let d = nats.add("d");
    for node in [&b, &c, &d] {
        assert!(
            node.as_player(&ada, &format!("GET /api/submissions/{id}/file"), "").ok().text()
                == work
        );
        assert_eq!(hand_in.rows(node)[0]["mark"]["mark"], 5);
    }

    assert!(nats.holds("Ada's own words"));
    c.manage("Ada", "DELETE players/ID", "");
    eventually(|| [&b, &c, &d].iter().all(|node| !node.has_stored("Ada's own words")));
    eventually(|| !nats.holds("Ada's own words"));
}

#[test]
fn a_draft_outlives_its_node_and_no_node_lets_it_be_overwritten() {
    let nats = Nats::start();
    let [mut a, b, c] = nats.three();
    let [ada] = a.enrol(["Ada"]);
    let mut tab = crate::drafts::Tab::new(&ada, 1);
    // The first edit is longer than any NATS message may be.
    tab.send(&a, json!({"a": "Ada's own words\n".repeat(100_000), "b": ""})).ok();
    let mut other = tab.second();
    tab.send(&a, json!({"a": null, "b": "later"})).ok();
    a.kill();
    assert_eq!(other.send(&b, json!({"b": "theirs"})).status, 409);
    assert_eq!(tab.texts(&c)[1], "later");

    c.manage("Ada", "DELETE players/ID", "");
    eventually(|| [&b, &c].iter().all(|node| !node.has_stored("Ada's own words")));
}
