//! Assistants and workers, whose tokens do a part of what the admin token does.

use std::sync::Arc;

use labcade_storage::store::{
    Store, StoreSnapshot,
    coursework::{CourseChange, CourseRecord, Role, StaffMember},
    new_id, now,
};
use serde::{Deserialize, Serialize};

use super::{LabError, secrets, text::normalize_field};

const MAX_NAME_CHARS: usize = 80;

/// Adds, lists and revokes assistants and workers.
pub struct Staff {
    store: Arc<Store>,
}

/// The person who makes a change to coursework.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Actor {
    /// The holder of the admin token.
    Instructor,
    /// The assistant with this id.
    Assistant(String),
}

impl Actor {
    /// Makes the record of a change that this person asked for.
    pub(crate) fn record(&self, change: CourseChange) -> CourseRecord {
        let staff = match self {
            Self::Instructor => None,
            Self::Assistant(id) => Some(id.clone()),
        };
        CourseRecord { staff, ..change.into() }
    }
}

/// The body of `POST /api/admin/staff`.
#[derive(Deserialize)]
pub struct NewStaff {
    /// The name that the ledger shows.
    pub name: String,
    /// What the token will allow.
    pub role: Role,
}

/// An assistant or a worker.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StaffRow {
    /// The member's id.
    pub id: String,
    /// The member's name.
    pub name: String,
    /// What the member's token allows.
    pub role: Role,
    /// When the member was added, in seconds since 1970.
    pub created_at: u64,
}

/// A member who has just been added.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct AddedStaff {
    /// The member.
    #[serde(flatten)]
    pub member: StaffRow,
    /// The member's token, which is shown only this once.
    pub token: String,
}

impl StaffRow {
    fn of(member: &StaffMember) -> Self {
        let StaffMember { id, name, role, created_at, .. } = member.clone();
        Self { id, name, role, created_at }
    }
}

impl Staff {
    pub(crate) fn new(store: &Arc<Store>) -> Self {
        Self { store: store.clone() }
    }

    /// Lists the members whose tokens work, oldest first. This never blocks.
    pub fn list(&self) -> Vec<StaffRow> {
        let snapshot = self.store.snapshot();
        snapshot
            .course
            .staff
            .iter()
            .filter(|it| it.revoked_at.is_none())
            .map(StaffRow::of)
            .collect()
    }

    /// Finds the member who has this token, unless it is revoked. This never blocks.
    pub fn with_token(&self, token: &str) -> Option<StaffRow> {
        member_with_token(&self.store.snapshot(), token).map(StaffRow::of)
    }

    /// Adds a member, and makes up their token.
    pub fn add(&self, request: &NewStaff) -> Result<AddedStaff, LabError> {
        let name = normalize_field(&request.name, "the name", MAX_NAME_CHARS)?;
        let name = name.ok_or_else(|| LabError::invalid("a member of staff needs a name"))?;
        let token = secrets::new_token();
        let member = StaffMember {
            id: new_id(),
            name,
            role: request.role,
            token_hash: secrets::hash(&token),
            created_at: now(),
            revoked_at: None,
        };
        let added = AddedStaff { member: StaffRow::of(&member), token };
        self.store.commit_course(CourseChange::AddStaff(member))?;
        Ok(added)
    }

    /// Makes a member's token useless. The ledger still names them.
    pub fn revoke(&self, id: &str) -> Result<(), LabError> {
        if !self.list().iter().any(|member| member.id == id) {
            return Err(LabError::not_found("no-such-staff", "member of staff"));
        }
        Ok(self.store.commit_course(CourseChange::RevokeStaff { id: id.into() })?)
    }
}

/// Tokens are compared by their hashes, so a comparison's time tells nothing of a token.
pub(crate) fn member_with_token<'a>(
    snapshot: &'a StoreSnapshot,
    token: &str,
) -> Option<&'a StaffMember> {
    let mut active = snapshot.course.staff.iter().filter(|it| it.revoked_at.is_none()).peekable();
    active.peek()?;
    let hash = secrets::hash(token.trim());
    active.find(|member| member.token_hash == hash)
}

/// Returns the name of the assistant with this id, or with no id that of the instructor.
pub(crate) fn name_of(snapshot: &StoreSnapshot, id: Option<&str>) -> String {
    let member = snapshot.course.staff.iter().find(|member| Some(member.id.as_str()) == id);
    member.map_or("Instructor", |member| &member.name).into()
}
