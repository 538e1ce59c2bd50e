// The server's JSON answers. Do not edit: server/src/routes/typescript.rs writes this.

export type Routes = {
  "GET api/lab": LabInfo;
  "GET api/me": Me;
  "POST api/me": Me;
  "GET api/games": Array<GameEntry>;
  "GET api/rooms": Array<ListedRoom>;
  "GET api/leaderboard": Array<Leaderboard>;
  "GET api/standing": OwnStanding | null;
  "GET api/replays": Array<ListedReplay>;
  "GET api/contests": Array<ContestSummary>;
  "GET api/contests/wall": ContestDetails | null;
  "GET api/contests/{id}": AnyContest<ContestDetails, HandInWork>;
  "GET api/templates/{game}": Array<PackFile>;
  "GET api/packs": Array<StoredPack>;
  "POST api/packs/{game}": UploadReport;
  "POST api/packs/{game}/draft": UploadReport;
  "POST api/packs/{game}/preview": Preview;
  "POST api/packs/{game}/solution": Solution;
  "POST api/packs/{game}/trial": TrialOffer;
  "GET api/uploads/{id}": PackWithFiles;
  "DELETE api/uploads/{id}": Done;
  "GET api/starters": Array<ProgramStarter>;
  "GET api/drafts": DraftList;
  "POST api/drafts": DraftWithFiles;
  "POST api/drafts/claim": Array<StoredDraft>;
  "GET api/drafts/{id}": DraftWithFiles;
  "PUT api/drafts/{id}": StoredDraft;
  "DELETE api/drafts/{id}": Done;
  "GET api/drafts/{id}/points": Array<StoredDraft>;
  "POST api/drafts/{id}/points": StoredDraft;
  "GET api/drafts/{id}/run": Run | null;
  "POST api/drafts/{id}/run": Run | null;
  "DELETE api/drafts/{id}/run": Done;
  "GET api/coursework": OwnCoursework;
  "GET api/student-games": LobbyCoursework;
  "POST api/contests/{id}/submissions": VersionRow;
  "POST api/contests/{id}/team": HandInWork;
  "DELETE api/contests/{id}/team": HandInWork;
  "GET api/submissions/{id}/files": Array<FileRow>;
  "GET api/submissions/{id}/files/{index}": FileContent;
  "POST api/submissions/{id}/play": Playable;
  "GET api/admin/overview": Overview;
  "PUT api/admin/settings": LabInfo;
  "POST api/admin/lab-code": LabInfo;
  "POST api/admin/announce": Done;
  "DELETE api/admin/announce": Done;
  "POST api/admin/pause": Done;
  "POST api/admin/resume": Done;
  "POST api/admin/rooms/{room}/{action}": Done;
  "DELETE api/admin/connections/{id}": Done;
  "GET api/admin/players": Array<PlayerSummary>;
  "GET api/admin/ledger": Array<LedgerRow>;
  "DELETE api/admin/players/{id}": Erased;
  "PUT api/admin/players/{id}/name": Renamed;
  "POST api/admin/players/{id}/{action}": Removed;
  "POST api/admin/classes": Class;
  "PUT api/admin/classes/{id}": Done;
  "POST api/admin/classes/{id}/{action}": Done;
  "GET api/admin/roster": Array<Student>;
  "PUT api/admin/roster": Array<Student>;
  "POST api/admin/roster/preview": RosterPreview;
  "GET api/admin/gradebook": GradebookSummary;
  "GET api/admin/slips": Array<Slip>;
  "GET api/admin/results": Array<ListedResult>;
  "GET api/admin/offers": Array<GameOffer>;
  "PUT api/admin/offers": Done;
  "GET api/admin/packs": Array<AuthoredPack>;
  "PUT api/admin/packs/{game}/{name}": UploadReport;
  "PUT api/admin/uploads/{id}/approval": Approved;
  "DELETE api/admin/uploads/{id}/approval": Done;
  "GET api/admin/contests": Array<AnyContest<ContestSummary, HandInSummary>>;
  "POST api/admin/contests": AnyContest<ContestDetails, HandInDetails>;
  "GET api/admin/contests/{id}": AnyContest<ContestDetails, HandInDetails>;
  "PUT api/admin/contests/{id}": AnyContest<ContestDetails, HandInDetails>;
  "DELETE api/admin/contests/{id}": Done;
  "POST api/admin/contests/{id}/{action}": AnyContest<ContestDetails, HandInDetails>;
  "POST api/admin/contests/{id}/players/{player}/rerun": ContestDetails;
  "DELETE api/admin/contests/{id}/players/{player}/rerun": ContestDetails;
  "POST api/admin/contests/{id}/entrants/{index}/withdraw": ContestDetails;
  "POST api/admin/contests/{id}/bouts/{bout}/award": ContestDetails;
  "GET api/admin/checklists": Array<string>;
  "PUT api/admin/contests/{id}/checklist": HandInDetails;
  "POST api/admin/contests/{id}/mark-again": HandInDetails;
  "GET api/admin/contests/{id}/marks": Array<ContestMark>;
  "GET api/admin/contests/{id}/forfeits": Array<ForfeitRow>;
  "GET api/admin/contests/{id}/players/{player}": StudentStanding;
  "PUT api/admin/contests/{id}/players/{player}/mark": StudentStanding;
  "PUT api/admin/contests/{id}/players/{player}/deadline": StudentStanding;
  "PUT api/admin/contests/{id}/players/{player}/speed": StudentStanding;
  "PUT api/admin/contests/{id}/players/{player}/team": StudentStanding;
  "DELETE api/admin/submissions/{id}": Done;
  "PUT api/admin/submissions/{id}/approval": Done;
  "DELETE api/admin/submissions/{id}/approval": Done;
  "GET api/admin/staff": StaffList;
  "POST api/admin/staff": AddedStaff;
  "DELETE api/admin/staff/{id}": Done;
};

export type AddedStaff = {
  token: string,
  id: string,
  name: string,
  role: Role,
  created_at: number,
};

export type AnyContest<Played, HandIn> = Played | HandIn;

export type ApiError = {
  code: string,
  message: string,
  line?: number,
};

export type Approved = {
  name: string,
};

export type Area = {
  x: number,
  y: number,
  w: number,
  h: number,
};

export type AuthoredPack = {
  author: string | null,
  student_id: string | null,
  id: string,
  class: string,
  owner: string | null,
  game: string,
  name: string,
  fighter: boolean,
  approved: number | null,
  public_name: string | null,
  versions: Array<Version>,
};

export type BoutRow = {
  number: number,
  round: number,
  entrants: [number | null, number | null],
  state: BoutStatus,
  winner: number | null,
  how: DecidedBy | null,
  scores: [number, number] | null,
  room: string | null,
  replay: string | null,
};

export type BoutStatus = "pending" | "called" | "playing" | "decided";

export type CheckRow = {
  id: string,
  name: string,
  passed: boolean | null,
  overridden: boolean,
  message: string,
  points: number,
  hidden: boolean,
  tick: number | null,
  replay: string | null,
  model_replay: string | null,
  model_hidden: boolean,
};

export type Class = {
  id: string,
  name: string,
  archived: boolean,
};

export type ClassSummary = {
  current: boolean,
  students: number,
  id: string,
  name: string,
  archived: boolean,
};

export type ConnectionInfo = {
  id: number,
  address: string,
  player: Identity | null,
  room: string | null,
  seat: number | null,
  round_trip_ms: number | null,
  json: boolean,
};

export type ContestDetails = {
  id: string,
  title: string,
  game: string,
  pack: string,
  options: { [key in string]: string },
  opponents: Array<string>,
  seed: string | null,
  time_limit: number | null,
  created_at: number,
  state: ContestStatus,
  on_wall: boolean,
  points: Points | null,
  target: number | null,
} & ({
  "kind": "assignment",
  attempts: number,
  deadline: number | null,
  released: boolean,
  you: OwnScore,
} | {
  "kind": "heat",
  late_entry: boolean,
  seconds_left: number | null,
  you: OwnScore,
} | {
  "kind": "tournament",
  format: Format,
  fast: boolean,
  wait: number,
  bout_count: number,
  decided: number,
  you: OwnEntrant | null,
}) & ({
  counts: StatusCounts,
  rows: Array<ScoreRow>,
} | {
  counts: StatusCounts,
  rows: Array<PublicScoreRow>,
} | {
  entrants: Array<EntrantRow>,
  table: Array<TableRow>,
  bouts: Array<BoutRow>,
});

export type ContestMark = {
  player_id: string,
  name: string,
  deadline: number | null,
  speed: number | null,
  mark: MarkRow,
};

export type ContestStatus = "waiting" | "running" | "ended";

export type ContestSummary = {
  id: string,
  title: string,
  game: string,
  pack: string,
  options: { [key in string]: string },
  opponents: Array<string>,
  seed: string | null,
  time_limit: number | null,
  created_at: number,
  state: ContestStatus,
  on_wall: boolean,
  points: Points | null,
  target: number | null,
} & ({
  "kind": "assignment",
  attempts: number,
  deadline: number | null,
  released: boolean,
  you: OwnScore,
} | {
  "kind": "heat",
  late_entry: boolean,
  seconds_left: number | null,
  you: OwnScore,
} | {
  "kind": "tournament",
  format: Format,
  fast: boolean,
  wait: number,
  bout_count: number,
  decided: number,
  you: OwnEntrant | null,
});

export type Controls = {
  bindings: { [key in string]: Array<string> },
  shared_keyboard: Array<{ [key in string]: Array<string> }>,
  typing: boolean,
  pointer: boolean,
  help: Array<string>,
  legend: Array<[string, string]>,
};

export type DecidedBy = "played" | "draw" | "seeding" | "walkover" | "bye";

export type Done = {
  ok: boolean,
};

export type DraftList = {
  author: string,
  drafts: Array<StoredDraft>,
  cannot_run: string | null,
};

export type DraftWithFiles = {
  files: Array<PackFile>,
  left_out: Array<string>,
  id: string,
  revision: Revision,
  bytes: number,
  changed_at: number,
  kind: string,
  name: string,
  pack: string | null,
  version: string | null,
  unsaved: boolean,
};

export type Edited = {
  texts: { [key in string]: string },
  selected: string | null,
};

export type EntrantKind = "player" | "bot" | "fighter";

export type EntrantRow = {
  kind: EntrantKind,
  name: string,
  author: string | null,
  student_id: string | null,
  you: boolean,
  withdrawn: boolean,
  staff: boolean,
};

export type Erased = {
  replays: number,
};

export type Field = {
  id: string,
  label: string,
  value: FieldValue,
};

export type FieldValue = {
  "kind": "number",
  number: number,
  min: number,
  max: number,
  step: number,
} | {
  "kind": "flag",
  on: boolean,
} | {
  "kind": "choice",
  chosen: string,
  choices: Array<string>,
};

export type FileContent = {
  text: string | null,
  cut: boolean,
};

export type FileRow = {
  index: number,
  path: string,
  bytes: number,
};

export type Finding = {
  code: string,
  file: string,
  line: number | null,
  column?: number,
  message: string,
};

export type ForfeitRow = {
  contest: string,
  title: string,
  bout: number,
  entrant: number | null,
  tick: number,
  reason: string,
  log: string,
};

export type Format = "knockout" | "round-robin";

export type GameEntry = {
  duels: boolean,
  saves: boolean,
  fighter_extension: string | null,
  level_extensions: Array<string>,
  id: string,
  title: string,
  blurb: string,
  packs: Array<string>,
  options: { [key in string]: Array<string> },
  seats: { [key in string]: [number, number] },
  bots: Array<string>,
  fighters?: Array<string>,
  bot_modes: Array<string>,
  controls: Controls,
  problems: Array<PackProblem>,
  authors: { [key in string]: string },
  fighter_authors: { [key in string]: string },
};

export type GameOffer = {
  id: string,
  title: string,
  offered: boolean,
  duels: boolean,
  packs: Array<PackOffer>,
  problems: Array<PackProblem>,
  options: { [key in string]: Array<string> },
  seats: { [key in string]: [number, number] },
  bots: Array<string>,
  bot_modes: Array<string>,
};

export type GradebookSummary = {
  class: string,
  format: Platform,
  students: number,
  contests: Array<string>,
  left_out: Array<string>,
  match_by: string | null,
  problem: string | null,
};

export type HandInDetails = {
  rows: Array<StudentWork>,
  staff_files: Array<VersionRow>,
  id: string,
  kind: "hand-in",
  title: string,
  instructions: string,
  deadline: number | null,
  points: Points | null,
  late: LateRule,
  team_size: number,
  checklist: string | null,
  released: boolean,
  created_at: number,
  state: ContestStatus,
  closed: boolean,
};

export type HandInSummary = {
  id: string,
  kind: "hand-in",
  title: string,
  instructions: string,
  deadline: number | null,
  points: Points | null,
  late: LateRule,
  team_size: number,
  checklist: string | null,
  released: boolean,
  created_at: number,
  state: ContestStatus,
  closed: boolean,
};

export type HandInWork = {
  work: StudentWork,
  refusal: string | null,
  id: string,
  kind: "hand-in",
  title: string,
  instructions: string,
  deadline: number | null,
  points: Points | null,
  late: LateRule,
  team_size: number,
  checklist: string | null,
  released: boolean,
  created_at: number,
  state: ContestStatus,
  closed: boolean,
};

export type HostedRoom = {
  host: string | null,
  listed: boolean,
};

export type Identity = {
  id: string,
  name: string,
};

export type Item = {
  id: string,
  label: string,
  badge: string,
  place: Area,
  line: number,
  fields: Array<Field>,
};

export type LabInfo = {
  link: string,
  address: string,
  code: string | null,
  class: string | null,
  hide_names: boolean,
  guests: boolean,
  hosting: boolean,
  roster: boolean,
  announcement: string | null,
};

export type LateRule = "accept" | "refuse" | {
  "percent-per-day": number };

export type Leaderboard = {
  game: string,
  pack: string,
  author: string | null,
  options: { [key in string]: string },
  lineup: string,
  fighter_authors: Array<string>,
  players: number,
  rows: Array<LeaderboardRow>,
};

export type LeaderboardRow = {
  rank: number,
  name: string,
  score: number,
  ticks: number,
  outcome: string,
  replay: string,
  guest: boolean,
  you: boolean,
  player_id: string | null,
};

export type LedgerRow = {
  at: number,
  act: string,
  text: string,
  contest: string | null,
  player: string | null,
  by: string,
};

export type LevelView = {
  bounds: Area,
  cell: number,
  cells_are_characters: boolean,
  title_lines: number,
  tools: Array<Tool>,
  items: Array<Item>,
  fields: Array<Field>,
  map: Array<MapPlace>,
  can_solve: boolean,
  note: string,
};

export type Limit = {
  who: string,
  what: string,
  count: number,
  at: number,
};

export type ListedReplay = {
  author: string | null,
  fighter_authors: Array<string | null>,
  id: string,
  game: string,
  pack: string,
  players: Array<string>,
  ticks: number,
  started_at: number,
};

export type ListedResult = {
  replay: string | null,
  match: string,
  seat: number,
  game: string,
  pack: string,
  player: string,
  student_id: string,
  score: number,
  outcome: string,
  ticks: number,
  seed: string,
  finished_at: number,
  options: { [key in string]: string },
  lineup: string,
  kind: string,
  lockstep: boolean,
  used_json: boolean,
  player_id: string | null,
  class: string,
  author: string | null,
};

export type ListedRoom = {
  author: string | null,
  room: string,
  game: string,
  pack: string,
  match: string,
  phase: Phase,
  players: Array<string>,
  free_seats: number,
  spectators: number,
};

export type Load = {
  rooms: number,
  connections: number,
  players: number,
  spectators: number,
  busy_percent: number,
  late_ticks: number,
  slipped_ticks: number,
  spectator_batch_ticks: number,
  refusing: boolean,
  all_paused: boolean,
  remote_seen: boolean,
  faults: Array<string>,
};

export type LobbyCoursework = {
  has_coursework: boolean,
  games: Array<OfferedGame>,
};

export type MapPlace = {
  file: string,
  label: string,
  badge: string,
  cell: [number, number],
  links: Array<[number, boolean]>,
  slots: Array<MapSlot>,
};

export type MapSlot = {
  label: string,
  cell: [number, number],
  field: string,
  value: string,
};

export type MarkRow = {
  mark: Points | null,
  given: Points | null,
  computed: Points | null,
  penalty: Points | null,
  comment: string,
  by: string | null,
  at: number | null,
  chosen: boolean,
  outdated: boolean,
};

export type Marking = {
  status: MarkingStatus,
  message: string | null,
  score: number,
  max_score: number,
  checks: Array<CheckRow>,
  notes: Array<string>,
};

export type MarkingStatus = "waiting" | "running" | "marked" | "did-not-build" | "did-not-start" | "cannot-be-tested" | "failed";

export type Me = {
  name: string,
  guest: boolean,
  player: string,
};

export type NodeLoad = {
  name: string,
  load: Load,
};

export type OfferedGame = {
  id: string,
  title: string,
  author: string | null,
};

export type Outcome = "won" | "lost" | "draw" | "abandoned" | "interrupted";

export type Overview = {
  now: number,
  lab: LabInfo,
  addresses: Array<string>,
  loopback_only: boolean,
  code_can_change: boolean,
  remote_seen: boolean,
  load: Load,
  limits: Array<Limit>,
  nodes: Array<NodeLoad>,
  classes: Array<ClassSummary>,
  people: Array<PlayerSummary>,
  connections: Array<ConnectionInfo>,
  rooms: Array<RoomOverview>,
  unapproved: number,
};

export type OwnCoursework = {
  hand_ins: Array<HandInWork>,
  marks: Array<OwnMark>,
  forfeits: Array<ForfeitRow>,
  has_workers: boolean,
};

export type OwnEntrant = {
  entrant: number,
  fighter: string | null,
  rank: number | null,
  bout: number | null,
  opponent: string | null,
  room: string | null,
  may_enter: boolean,
};

export type OwnMark = {
  id: string,
  title: string,
  points: Points,
  mark: MarkRow,
};

export type OwnScore = {
  status: PlayerStatus,
  score: number | null,
  attempts: number,
  attempts_left: number,
  room: string | null,
  replay: string | null,
  may_enter: boolean,
  refusal: string | null,
  late: boolean,
};

export type OwnStanding = {
  best: number,
  rank: number,
  players: number,
  next: ScoreToBeat | null,
};

export type PackFile = {
  path: string,
  text: string | null,
};

export type PackOffer = {
  name: string,
  offered: boolean,
};

export type PackProblem = {
  pack: string,
  file: string,
  line: number | null,
  message: string,
};

export type PackWithFiles = {
  pack: StoredPack,
  version: string,
  files: Array<PackFile>,
};

export type Phase = "waiting" | "countdown" | "playing" | "paused" | "won" | "lost" | "ended";

export type Platform = "canvas" | "moodle" | "brightspace" | "blackboard" | "plain";

export type Playable = {
  path: string,
  room: string | null,
};

export type PlayerStatus = "absent" | "ready" | "playing" | "done";

export type PlayerSummary = {
  id: string,
  name: string,
  own_name: string,
  student_id: string,
  guest: boolean,
  enrolled: boolean,
  barred: boolean,
  seen_at: number | null,
  came: boolean,
  matches: number,
};

export type Points = number;

export type Preview = {
  level: string | null,
  view: LevelView | null,
  scene: string,
  pictures: { [key in string]: string },
  edited: Edited | null,
  refusal: string | null,
};

export type PreviewColumn = {
  heading: string,
  example: string,
};

export type PreviewStudent = {
  line: number,
  name: string,
  student_id: string,
  known_as: RosterName | null,
};

export type ProgramStarter = {
  id: string,
  command: string,
  file: PackFile,
};

export type PublicScoreRow = {
  name: string,
  you: boolean,
  rank: number | null,
  status: PlayerStatus,
  score: number | null,
  outcome: Outcome | null,
  ticks: number | null,
  room: string | null,
  replay: string | null,
};

export type Removed = {
  removed: number,
};

export type Renamed = {
  name: string,
};

export type Revision = {
  writer: string,
  number: number,
};

export type Role = "assistant" | "worker";

export type RoomOverview = {
  tick: number,
  frozen: boolean,
  standings: Array<Standing>,
  hosted: HostedRoom | null,
  room: string,
  game: string,
  pack: string,
  match: string,
  phase: Phase,
  players: Array<string>,
  free_seats: number,
  spectators: number,
};

export type RosterName = {
  name: string,
  student_id: string,
};

export type RosterPreview = {
  platform: Platform,
  columns: Array<PreviewColumn>,
  name: Array<number>,
  id: number | null,
  half_names: boolean,
  students: Array<PreviewStudent>,
  dropped: Array<RosterName>,
  skipped: Array<SkippedRow>,
  unread_sheets: Array<string>,
  problem: string | null,
  problem_line: number | null,
};

export type Run = {
  id: string,
  waiting: boolean,
  ended: boolean,
  path: string | null,
  outcome: string | null,
  score: number | null,
  errors: Array<Finding>,
  log: string,
};

export type ScoreRow = {
  player_id: string,
  name: string,
  student_id: string,
  enrolled: boolean,
  status: PlayerStatus,
  rank: number | null,
  score: number | null,
  outcome: Outcome | null,
  ticks: number | null,
  attempts: number,
  attempts_left: number,
  room: string | null,
  replay: string | null,
  finished_at: number | null,
  used_json: boolean,
  json_attempts: number,
  late: boolean,
  extra_attempt: boolean,
  interrupted: number,
};

export type ScoreToBeat = {
  name: string,
  score: number,
};

export type SkipReason = "not-a-person" | "test-student" | "staff" | "withdrawn" | "repeated" | "chosen";

export type SkippedRow = {
  line: number,
  text: string,
  reason: SkipReason,
};

export type Slip = {
  link: string,
  qr: string | null,
  id: string,
  name: string,
  student_id: string,
  code: string,
};

export type Solution = {
  wins: boolean,
  message: string,
  trails: Array<Array<[number, number]>>,
  stuck: Array<Area>,
  steps: Array<[string, string]>,
  unreached: Array<string>,
};

export type StaffList = {
  you: string | null,
  members: Array<StaffRow>,
  workers: WorkerStatus,
};

export type StaffRow = {
  id: string,
  name: string,
  role: Role,
  created_at: number,
};

export type Standing = {
  player_id: string | null,
  name: string,
  score: number,
  outcome: Outcome,
  showed_up: boolean,
  used_json: boolean,
};

export type StatusCounts = {
  absent: number,
  ready: number,
  playing: number,
  done: number,
};

export type StoredDraft = {
  id: string,
  revision: Revision,
  bytes: number,
  changed_at: number,
  kind: string,
  name: string,
  pack: string | null,
  version: string | null,
  unsaved: boolean,
};

export type StoredPack = {
  id: string,
  class: string,
  owner: string | null,
  game: string,
  name: string,
  fighter: boolean,
  approved: number | null,
  public_name: string | null,
  versions: Array<Version>,
};

export type Student = {
  id: string,
  name: string,
  student_id: string,
  code: string,
};

export type StudentStanding = HandInWork | ContestMark | null;

export type StudentWork = {
  player_id: string,
  name: string,
  student_id: string,
  enrolled: boolean,
  team: string | null,
  teammates: Array<string>,
  deadline: number | null,
  extended: boolean,
  version_count: number,
  versions: Array<VersionRow>,
  mark: MarkRow | null,
};

export type TableRow = {
  entrant: number,
  rank: number,
  won: number,
  drawn: number,
  lost: number,
  points: number,
  scored: number,
  conceded: number,
};

export type Tool = {
  id: string,
  label: string,
  group: string,
  sprite: string,
  badge: string,
  size: [number, number],
  snap: [number, number],
  repeats: boolean,
};

export type TrialOffer = {
  pack: string,
  options: { [key in string]: string },
};

export type UploadReport = {
  name: string,
  fighter: boolean,
  id: string | null,
  version: number | null,
  text?: string,
  path: string,
  ok: boolean,
  game: string | null,
  errors: Array<Finding>,
  warnings: Array<Finding>,
  summary: Record<string, unknown>,
};

export type Version = {
  id: string,
  number: number,
  bytes: number,
  created_at: number,
};

export type VersionRow = {
  id: string,
  sha256: string,
  received_at: number,
  late: boolean,
  name: string,
  bytes: number,
  by: string,
  counts: boolean,
  offered_as: string | null,
  marking: Marking | null,
};

export type Welcome = {
  room: string,
  game: string,
  pack: string,
  seat: number | null,
  token: string | null,
  player: string | null,
  keys: Array<string>,
  controls: Controls,
  build: string,
};

export type WorkerStatus = {
  online: Array<string>,
  waiting: number,
  running: number,
};
