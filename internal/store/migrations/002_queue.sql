ALTER TABLE beads ADD COLUMN chain_rank INT NOT NULL DEFAULT 0;

CREATE INDEX chain_order ON beads (ready, track, priority, chain_rank, seq);

ALTER TABLE test_runs ADD COLUMN slot INT NOT NULL DEFAULT 0;

ALTER TABLE test_runs ADD COLUMN narrowed_to LONGTEXT;

ALTER TABLE test_runs ADD COLUMN failed LONGTEXT;

CREATE TABLE IF NOT EXISTS flaky_tests (
  id VARCHAR(64) PRIMARY KEY,
  track VARCHAR(128) NOT NULL,
  class VARCHAR(1000) NOT NULL,
  name VARCHAR(1000) NOT NULL,
  flakes INT NOT NULL,
  last_at DATETIME(6) NOT NULL
);
