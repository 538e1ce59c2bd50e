//! The queue of jobs, with the test in the workers' place.

use labcade_harness::{HandIn, Response, Server, ShortTimeouts, command, text, until};
use serde_json::{Value, json};

struct FakeWorker<'a>(&'a Server, String);

impl<'a> FakeWorker<'a> {
    fn new(lab: &'a Server) -> Self {
        let [_, token] = lab.add_staff("Worker", "worker");
        Self(lab, token)
    }

    fn lease(&self) -> Value {
        until("a job comes", || {
            let lease =
                self.0.as_staff(&self.1, "POST /api/worker/jobs", r#"{"batch":true}"#).ok().json();
            Some(lease).filter(|lease| !lease.is_null())
        })
    }

    fn file(&self, lease: &Value, id: &str) -> Response {
        self.0.as_staff(
            &self.1,
            &format!("GET /api/worker/jobs/{}/files/{id}", text(&lease["id"])),
            "",
        )
    }

    fn finish(&self, lease: &Value, checks: Value) -> Response {
        let report = json!({"marked": {"status": "marked", "checks": checks}});
        self.0.as_staff(
            &self.1,
            &format!("PUT /api/worker/jobs/{}/result", text(&lease["id"])),
            report.to_string(),
        )
    }
}

#[test]
fn students_take_turns_and_each_ones_newest_version_comes_first() {
    let lab = &Server::start_lab();
    let [ada, bo, cy] = lab.enrol(["Ada", "Bo", "Cy"]);
    let hand_in = HandIn::set(lab, json!({"checklist": "snake"}));
    for (player, name) in
        [(&ada, "a1"), (&ada, "a2"), (&ada, "a3"), (&bo, "b1"), (&bo, "b2"), (&cy, "c1")]
    {
        hand_in.submit(lab, player, name, name);
    }
    let worker = FakeWorker::new(lab);
    let order = [(); 6].map(|()| {
        let lease = worker.lease();
        let name = worker.file(&lease, text(&lease["work"]["id"])).ok().text();
        worker.finish(&lease, json!([])).ok();
        name
    });
    assert_eq!(order, ["a3", "b2", "c1", "a2", "b1", "a1"]);
}

#[test]
fn a_silent_workers_job_goes_to_another_and_ends_once() {
    let lab = &Server::start_lab_by(ShortTimeouts(10).apply(command()), &[]);
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let other = HandIn::set(lab, json!({})).submit(lab, &bo, "b.py", "Bo's");
    let hand_in = HandIn::set(lab, json!({"checklist": "snake", "points": 8}));
    hand_in.submit(lab, &ada, "a.py", "Ada's");
    let [first, second] = [(); 2].map(|()| FakeWorker::new(lab));
    let lease = first.lease();
    assert_eq!(first.file(&lease, &other).status, 404);
    assert_eq!(second.finish(&lease, json!([])).status, 409);
    assert_eq!(second.lease()["id"], lease["id"]);
    assert_eq!(first.finish(&lease, json!([])).status, 409);
    assert_eq!(first.file(&lease, text(&lease["work"]["id"])).status, 409);
    let checks = json!([
        {"id": "seen", "passed": true, "points": 1},
        {"id": "secret", "passed": false, "points": 3, "hidden": true},
    ]);
    second.finish(&lease, checks).ok();
    assert_eq!(second.finish(&lease, json!([])).status, 409);

    let marking = hand_in.marking(lab, &ada);
    assert!(marking["max_score"] == 1 && !marking.to_string().contains("secret"), "{marking}");
    assert_eq!(hand_in.rows(lab)[0]["mark"]["mark"], 2);
    let overridden = hand_in.admin(
        lab,
        "PUT /players/Ada/mark",
        json!({"overrides": {"secret": true, "seen": false}}),
    );
    assert_eq!(overridden["work"]["mark"]["mark"], 6);
    assert_eq!(hand_in.marking(lab, &ada)["score"], 1);
    let unknown = json!({"overrides": {"other": true}}).to_string();
    assert_eq!(
        lab.admin(&format!("PUT contests/{}/players/Ada/mark", hand_in.0), unknown).status,
        422
    );
}
