-- Tables named in dolt_ignore stay out of Dolt's history, so their rows can be collected.
REPLACE INTO dolt_ignore VALUES ('heartbeats', true), ('agent_logs', true), ('test_runs', true), ('cursors', true);

CREATE TABLE IF NOT EXISTS yard (
  id INT PRIMARY KEY,
  schema_version INT NOT NULL,
  rev BIGINT NOT NULL DEFAULT 0,
  seq BIGINT NOT NULL DEFAULT 0,
  yard_id VARCHAR(64) NOT NULL DEFAULT '',
  location VARCHAR(4096) NOT NULL DEFAULT '',
  root VARCHAR(64) NOT NULL DEFAULT '',
  default_base VARCHAR(1024) NOT NULL DEFAULT '',
  base_override VARCHAR(1024) NOT NULL DEFAULT '',
  started BOOL NOT NULL DEFAULT false,
  paused BOOL NOT NULL DEFAULT false,
  roaming BOOL NOT NULL DEFAULT false,
  drain_at DATETIME(6),
  quota INT NOT NULL DEFAULT 0,
  master_id VARCHAR(32) NOT NULL DEFAULT '',
  master_pid INT NOT NULL DEFAULT 0,
  master_pid_start BIGINT NOT NULL DEFAULT 0,
  master_host VARCHAR(255) NOT NULL DEFAULT '',
  master_machine VARCHAR(64) NOT NULL DEFAULT '',
  master_stop BOOL NOT NULL DEFAULT false
);

CREATE TABLE IF NOT EXISTS beads (
  id VARCHAR(32) PRIMARY KEY,
  title VARCHAR(1000) NOT NULL,
  description LONGTEXT NOT NULL,
  acceptance LONGTEXT NOT NULL,
  design_notes LONGTEXT NOT NULL,
  type VARCHAR(16) NOT NULL,
  status VARCHAR(16) NOT NULL,
  ready BOOL NOT NULL,
  priority INT NOT NULL,
  track VARCHAR(128) NOT NULL,
  assignee VARCHAR(1000) NOT NULL,
  parent VARCHAR(32) NOT NULL,
  branch VARCHAR(1024) NOT NULL,
  attempts INT NOT NULL,
  cycles INT NOT NULL,
  reason LONGTEXT NOT NULL,
  phase VARCHAR(16) NOT NULL,
  summary LONGTEXT NOT NULL,
  `commit` VARCHAR(64) NOT NULL,
  merge_commit VARCHAR(64) NOT NULL,
  source VARCHAR(1000) NOT NULL,
  pull_request VARCHAR(1000) NOT NULL,
  created_by VARCHAR(128) NOT NULL,
  created_at DATETIME(6) NOT NULL,
  updated_at DATETIME(6) NOT NULL,
  finished_at DATETIME(6),
  container BOOL NOT NULL,
  seq BIGINT NOT NULL,
  rev BIGINT NOT NULL,
  open_children INT NOT NULL,
  done_children INT NOT NULL,
  claims INT NOT NULL,
  token VARCHAR(32) NOT NULL,
  not_before DATETIME(6),
  evidence LONGTEXT NOT NULL,
  session VARCHAR(255) NOT NULL,
  completed BOOL NOT NULL,
  split BOOL NOT NULL,
  snoozed BOOL NOT NULL,
  spent_out DOUBLE NOT NULL,
  triage VARCHAR(8) NOT NULL,
  queue_seq BIGINT NOT NULL,
  approved VARCHAR(64) NOT NULL,
  candidate VARCHAR(64) NOT NULL,
  held BOOL NOT NULL,
  reverts VARCHAR(32) NOT NULL,
  workflow VARCHAR(16) NOT NULL,
  verdict VARCHAR(16) NOT NULL,
  gate VARCHAR(16) NOT NULL,
  iterations INT NOT NULL,
  keep_policy VARCHAR(16) NOT NULL,
  flow LONGTEXT NOT NULL,
  KEY claim_order (ready, track, priority, seq),
  KEY by_status (status, seq),
  KEY by_age (seq),
  KEY by_parent (parent)
);

CREATE TABLE IF NOT EXISTS bead_deps (
  bead VARCHAR(32),
  blocked_by VARCHAR(32),
  type VARCHAR(16) NOT NULL,
  PRIMARY KEY (bead, blocked_by),
  KEY by_blocker (blocked_by)
);

CREATE TABLE IF NOT EXISTS bead_sources (
  bead VARCHAR(32) PRIMARY KEY,
  origin VARCHAR(4200) NOT NULL,
  seen LONGTEXT NOT NULL,
  applied LONGTEXT NOT NULL,
  owed VARCHAR(8) NOT NULL,
  KEY by_debt (owed)
);

CREATE TABLE IF NOT EXISTS pull_requests (
  bead VARCHAR(32) PRIMARY KEY,
  number INT NOT NULL,
  base VARCHAR(1024) NOT NULL,
  `commit` VARCHAR(64) NOT NULL,
  watched BOOL NOT NULL,
  closed BOOL NOT NULL,
  answered LONGTEXT,
  seen_by VARCHAR(32) NOT NULL,
  KEY by_watch (watched)
);

CREATE TABLE IF NOT EXISTS bead_progress (
  bead VARCHAR(32),
  seq BIGINT,
  cycle INT NOT NULL,
  engine VARCHAR(128) NOT NULL,
  note LONGTEXT NOT NULL,
  files_changed LONGTEXT,
  `commit` VARCHAR(64) NOT NULL,
  created_at DATETIME(6) NOT NULL,
  PRIMARY KEY (bead, seq)
);

CREATE TABLE IF NOT EXISTS documents (
  bead VARCHAR(32),
  kind VARCHAR(16),
  version INT,
  author VARCHAR(16) NOT NULL,
  run VARCHAR(32) NOT NULL,
  iteration INT NOT NULL,
  body LONGTEXT NOT NULL,
  created_at DATETIME(6) NOT NULL,
  PRIMARY KEY (bead, kind, version)
);

CREATE TABLE IF NOT EXISTS plan_views (
  bead VARCHAR(32),
  iteration INT,
  steps LONGTEXT,
  remaining LONGTEXT NOT NULL,
  evidence LONGTEXT NOT NULL,
  `next` VARCHAR(16) NOT NULL,
  PRIMARY KEY (bead, iteration)
);

CREATE TABLE IF NOT EXISTS tallies (
  track VARCHAR(128),
  status VARCHAR(16),
  n INT NOT NULL,
  PRIMARY KEY (track, status)
);

CREATE TABLE IF NOT EXISTS admissions (
  bead VARCHAR(32) PRIMARY KEY
);

CREATE TABLE IF NOT EXISTS tracks (
  name VARCHAR(128) PRIMARY KEY,
  language VARCHAR(1000) NOT NULL,
  file_patterns LONGTEXT,
  engine_slots INT NOT NULL,
  wanted INT NOT NULL
);

CREATE TABLE IF NOT EXISTS railyard_config (
  id INT PRIMARY KEY,
  owner VARCHAR(255) NOT NULL,
  repo VARCHAR(4096) NOT NULL,
  branch_prefix VARCHAR(1024) NOT NULL
);

CREATE TABLE IF NOT EXISTS engines (
  id VARCHAR(32) PRIMARY KEY,
  seq BIGINT NOT NULL,
  track VARCHAR(128) NOT NULL,
  live BOOL NOT NULL,
  managed BOOL NOT NULL,
  wanted VARCHAR(16) NOT NULL,
  bead VARCHAR(32) NOT NULL,
  run VARCHAR(32) NOT NULL,
  pid INT NOT NULL,
  pid_start BIGINT NOT NULL,
  host VARCHAR(255) NOT NULL,
  machine VARCHAR(64) NOT NULL,
  started_at DATETIME(6) NOT NULL,
  KEY by_life (live)
);

CREATE TABLE IF NOT EXISTS heartbeats (
  id VARCHAR(32) PRIMARY KEY,
  beat_at DATETIME(6) NOT NULL,
  active_at DATETIME(6) NOT NULL
);

CREATE TABLE IF NOT EXISTS runs (
  id VARCHAR(32) PRIMARY KEY,
  seq BIGINT NOT NULL,
  bead VARCHAR(32) NOT NULL,
  engine VARCHAR(32) NOT NULL,
  track VARCHAR(128) NOT NULL,
  role VARCHAR(16) NOT NULL,
  phase VARCHAR(16) NOT NULL,
  runtime VARCHAR(16) NOT NULL,
  model VARCHAR(255) NOT NULL,
  status VARCHAR(16) NOT NULL,
  cause LONGTEXT NOT NULL,
  exit_code INT,
  session_id VARCHAR(255) NOT NULL,
  input_tokens BIGINT NOT NULL,
  output_tokens BIGINT NOT NULL,
  cached_tokens BIGINT NOT NULL,
  cost_usd DOUBLE,
  api_equivalent BOOL NOT NULL,
  minutes DOUBLE NOT NULL,
  charged_usd DOUBLE NOT NULL,
  charged_minutes DOUBLE NOT NULL,
  launched BOOL NOT NULL,
  iteration INT NOT NULL,
  verdict VARCHAR(16) NOT NULL,
  day VARCHAR(10) NOT NULL,
  started_at DATETIME(6) NOT NULL,
  ended_at DATETIME(6),
  KEY by_bead (bead),
  KEY by_day (day),
  KEY by_status (status)
);

CREATE TABLE IF NOT EXISTS agent_logs (
  run VARCHAR(32),
  line BIGINT,
  at DATETIME(6) NOT NULL,
  kind VARCHAR(16) NOT NULL,
  text LONGTEXT NOT NULL,
  raw LONGTEXT NOT NULL,
  PRIMARY KEY (run, line)
);

CREATE TABLE IF NOT EXISTS messages (
  id VARCHAR(32) PRIMARY KEY,
  seq BIGINT NOT NULL,
  sender VARCHAR(128) NOT NULL,
  recipient VARCHAR(128) NOT NULL,
  role VARCHAR(16) NOT NULL,
  subject VARCHAR(1000) NOT NULL,
  body LONGTEXT NOT NULL,
  bead VARCHAR(32) NOT NULL,
  thread VARCHAR(32) NOT NULL,
  priority INT NOT NULL,
  acknowledged BOOL NOT NULL,
  created_at DATETIME(6) NOT NULL,
  KEY inbox (acknowledged, recipient, seq),
  KEY by_thread (thread)
);

CREATE TABLE IF NOT EXISTS receipts (
  message VARCHAR(32),
  reader VARCHAR(128),
  at DATETIME(6) NOT NULL,
  PRIMARY KEY (message, reader)
);

CREATE TABLE IF NOT EXISTS alerts (
  scope VARCHAR(191) PRIMARY KEY,
  kind VARCHAR(32) NOT NULL,
  message LONGTEXT NOT NULL,
  since DATETIME(6) NOT NULL,
  retry_at DATETIME(6),
  strikes INT NOT NULL,
  probe VARCHAR(32) NOT NULL
);

CREATE TABLE IF NOT EXISTS events (
  seq BIGINT PRIMARY KEY,
  rev BIGINT NOT NULL,
  at DATETIME(6) NOT NULL,
  actor VARCHAR(128) NOT NULL,
  kind VARCHAR(32) NOT NULL,
  bead VARCHAR(32) NOT NULL,
  detail VARCHAR(1000) NOT NULL,
  KEY by_bead (bead)
);

CREATE TABLE IF NOT EXISTS cursors (
  reader VARCHAR(64) PRIMARY KEY,
  seq BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS test_runs (
  id VARCHAR(32) PRIMARY KEY,
  tree VARCHAR(64) NOT NULL,
  suite VARCHAR(64) NOT NULL,
  track VARCHAR(128) NOT NULL,
  beads LONGTEXT,
  result VARCHAR(16) NOT NULL,
  started_at DATETIME(6) NOT NULL,
  seconds DOUBLE NOT NULL,
  KEY by_tree (tree),
  KEY by_start (started_at)
);

CREATE TABLE IF NOT EXISTS reindex_jobs (
  bead VARCHAR(32),
  `commit` VARCHAR(64),
  track VARCHAR(128) NOT NULL,
  status VARCHAR(16) NOT NULL,
  created_at DATETIME(6) NOT NULL,
  PRIMARY KEY (bead, `commit`)
);

INSERT IGNORE INTO yard (id, schema_version) VALUES (1, 0);
