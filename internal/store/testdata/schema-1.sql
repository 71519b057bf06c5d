-- A small yard as schema 1 stored it. It never changes.
REPLACE INTO agent_logs VALUES
  ('run-555c89a1be', 1, '2026-12-25 12:33:19', 'prompt', 'Add the model', '');
REPLACE INTO alerts VALUES
  ('merge/flake', 'flaky_test', 'the tests are flaky', '2026-12-25 12:33:19', NULL, 0, '');
REPLACE INTO bead_deps VALUES
  ('be-77ce2', 'be-813e8', 'blocks'),
  ('be-e8b9a', 'be-813e8', 'relates_to');
REPLACE INTO bead_progress VALUES
  ('be-77ce2', 23, 1, 'eng-e7407b8472', 'Half way', '[]', '', '2026-12-25 12:33:19');
REPLACE INTO bead_sources VALUES
  ('be-813e8', 'github', '{"id":"7","title":""}', '{"title":"e087c85752cbe71c","type":"task","priority":2,"status":"open"}', 'close');
REPLACE INTO beads VALUES
  ('be-4d34f', 'Login', '', '', '', 'epic', 'open', 0, 2, 'api', '', '', 'ry/alice/api/be-4d34f', 0, 0, '', 'implement', '', '', '', '', '', 'human', '2026-12-25 12:33:19', '2026-12-25 12:33:19', NULL, 1, 3, 8345324766199908625, 1, 0, 0, '', NULL, '', '', 0, 0, 0, 0, '', 0, '', '', 0, '', 'direct', '', '', 0, 'auto', '{"inherited":true}'),
  ('be-77ce2', 'Login page', 'naïve 日本', '', '', 'task', 'blocked', 0, 2, 'api', '', 'be-4d34f', 'ry/alice/api/be-77ce2', 0, 0, 'it waits for an answer: Which cache?', 'implement', '', '', '', '', '', 'human', '2026-12-25 12:33:19', '2026-12-25 12:33:19', NULL, 0, 16, 631319848471938289, 0, 0, 1, '', NULL, '', 'two', 0, 0, 0, 0, '', 0, '', '', 0, '', 'simple', '', 'question', 1, 'auto', '{"own_plan":true,"has_steps":true,"has_docs":true,"stepped":true,"next":"ask_user","next_why":"Which cache?"}'),
  ('be-813e8', 'User model', '', '', '', 'task', 'done', 0, 2, 'api', '', '', 'ry/alice/api/be-813e8', 0, 0, '', 'implement', 'Added the model', 'abc', 'def', 'https://example.com/shop/issues/7', 'https://example.com/shop/pull/8', 'human', '2026-12-25 12:33:19', '2026-12-25 12:33:19', '2026-12-25 12:33:19', 0, 4, 4351904609041922324, 0, 0, 1, '', NULL, '', '', 0, 0, 0, 0, '', 9, '', '', 0, '', 'direct', '', '', 1, 'auto', '{"inherited":true,"onto":"base"}'),
  ('be-e8b9a', 'Revert: User model', 'Undo be-813e8. The branch holds the inverse of what it landed; make that merge and pass the tests.', '', '', 'task', 'merging', 0, 0, 'api', '', '', 'ry/alice/revert/be-813e8-inverse', 0, 0, '', 'implement', 'This reverts be-813e8.', 'inverse', '', '', '', 'human', '2026-12-25 12:33:19', '2026-12-25 12:33:19', NULL, 0, 27, 2123580580661535847, 0, 0, 1, '', NULL, '', '', 0, 0, 0, 0, '', 28, '', '', 0, 'be-813e8', 'direct', '', '', 0, 'auto', '{"undoes":["be-813e8"]}');
REPLACE INTO documents VALUES
  ('be-77ce2', 'plan', 1, 'human', '', 0, '# Overview\n# Subtasks\n1. Add it\n', '2026-12-25 12:33:19');
REPLACE INTO engines VALUES
  ('eng-e7407b8472', 1, 'api', 0, 0, 'work', '', '', 7, 8, 'h', 'm', '2026-12-25 12:33:19');
REPLACE INTO events VALUES
  (1, 6629100784011696005, '2026-12-25 12:33:19', 'eng-e7407b8472', 'engine', '', 'eng-e7407b8472 started on api'),
  (2, 971172768506641384, '2026-12-25 12:33:19', 'human', 'yard', '', 'config stored'),
  (3, 2498970820123528619, '2026-12-25 12:33:19', 'human', 'created', 'be-4d34f', 'Login'),
  (4, 2233985214565378626, '2026-12-25 12:33:19', 'human', 'created', 'be-813e8', 'User model'),
  (5, 7039994518185500197, '2026-12-25 12:33:19', 'eng-e7407b8472', 'run_started', 'be-813e8', 'run-555c89a1be (implement)'),
  (6, 7039994518185500197, '2026-12-25 12:33:19', 'eng-e7407b8472', 'status', 'be-813e8', 'open → claimed'),
  (7, 8385550339902512161, '2026-12-25 12:33:19', 'eng-e7407b8472', 'status', 'be-813e8', 'claimed → in_progress'),
  (8, 1901973498547923759, '2026-12-25 12:33:19', 'eng-e7407b8472', 'completed', 'be-813e8', 'Added the model'),
  (9, 1413393181605234103, '2026-12-25 12:33:19', 'eng-e7407b8472', 'status', 'be-813e8', 'in_progress → merging'),
  (10, 1413393181605234103, '2026-12-25 12:33:19', 'eng-e7407b8472', 'run_ended', 'be-813e8', 'run-555c89a1be completed for $0.2500'),
  (11, 6026969508827931646, '2026-12-25 12:33:19', 'human', 'merge', 'be-813e8', 'proposed abc in https://example.com/shop/pull/8'),
  (12, 6026969508827931646, '2026-12-25 12:33:19', 'human', 'message', 'be-813e8', 'to human: review: be-813e8'),
  (13, 6026969508827931646, '2026-12-25 12:33:19', 'human', 'status', 'be-813e8', 'merging → review: its pull request is open: https://example.com/shop/pull/8'),
  (14, 4351904609041922324, '2026-12-25 12:33:19', 'human', 'merge', 'be-813e8', 'https://example.com/shop/pull/8 was merged as def'),
  (15, 4351904609041922324, '2026-12-25 12:33:19', 'human', 'status', 'be-813e8', 'review → done'),
  (16, 8345324766199908625, '2026-12-25 12:33:19', 'human', 'created', 'be-77ce2', 'Login page'),
  (17, 8345324766199908625, '2026-12-25 12:33:19', 'human', 'document', 'be-77ce2', 'plan v1 by human'),
  (18, 8345324766199908625, '2026-12-25 12:33:19', 'human', 'step', 'be-77ce2', 'the plan has 1 steps'),
  (19, 2664854575621141008, '2026-12-25 12:33:19', 'eng-e7407b8472', 'run_started', 'be-77ce2', 'run-7b2e999f4b (implement)'),
  (20, 2664854575621141008, '2026-12-25 12:33:19', 'eng-e7407b8472', 'status', 'be-77ce2', 'open → claimed'),
  (21, 641798863478668700, '2026-12-25 12:33:19', 'eng-e7407b8472', 'status', 'be-77ce2', 'claimed → in_progress'),
  (22, 2405425275775267569, '2026-12-25 12:33:19', 'run-7b2e999f4b', 'step', 'be-77ce2', 'step 1 is done: Add it'),
  (23, 8224729592597329234, '2026-12-25 12:33:19', 'run-7b2e999f4b', 'progress', 'be-77ce2', 'Half way'),
  (24, 2873219882479955581, '2026-12-25 12:33:19', 'run-7b2e999f4b', 'conversation', 'be-77ce2', 'developer: Which cache?'),
  (25, 631319848471938289, '2026-12-25 12:33:19', 'eng-e7407b8472', 'status', 'be-77ce2', 'in_progress → blocked: it waits for an answer: Which cache?'),
  (26, 631319848471938289, '2026-12-25 12:33:19', 'eng-e7407b8472', 'run_ended', 'be-77ce2', 'run-7b2e999f4b unfinished'),
  (27, 2123580580661535847, '2026-12-25 12:33:19', 'human', 'created', 'be-e8b9a', 'Revert: User model'),
  (28, 2123580580661535847, '2026-12-25 12:33:19', 'human', 'status', 'be-e8b9a', 'open → merging'),
  (29, 6291465090806344694, '2026-12-25 12:33:19', 'human', 'alert', '', 'flaky_test: the tests are flaky'),
  (30, 6291465090806344694, '2026-12-25 12:33:19', 'human', 'message', '', 'to human: alert: flaky_test'),
  (31, 5355434883800480127, '2026-12-25 12:33:19', 'human', 'engine', '', 'eng-e7407b8472 stopped');
REPLACE INTO heartbeats VALUES
  ('eng-e7407b8472', '2026-12-25 12:33:19', '2026-12-25 12:33:19');
REPLACE INTO messages VALUES
  ('msg-33e50fa78e', 30, 'yardmaster', 'human', '', 'alert: flaky_test', 'the tests are flaky', '', 'msg-33e50fa78e', 1, 0, '2026-12-25 12:33:19'),
  ('msg-7a750053af', 24, 'be-77ce2', 'human', 'developer', 'question', 'Which cache?', 'be-77ce2', 'be-77ce2', 1, 0, '2026-12-25 12:33:19'),
  ('msg-e6933771b4', 12, 'yardmaster', 'human', '', 'review: be-813e8', 'be-813e8 (User model) has passed its tests, and lands when you merge https://example.com/shop/pull/8', 'be-813e8', 'msg-e6933771b4', 1, 0, '2026-12-25 12:33:19');
REPLACE INTO plan_views VALUES
  ('be-77ce2', 0, '[{"id":1,"title":"Add it","status":"pending","owner":"planner","iteration":0,"failures":0,"earned":false}]', '', '', ''),
  ('be-77ce2', 1, '[{"id":1,"title":"Add it","status":"done","owner":"executor","iteration":1,"failures":0,"earned":true}]', '', '', '');
REPLACE INTO pull_requests VALUES
  ('be-813e8', 8, 'main', 'abc', 0, 0, NULL, '');
REPLACE INTO railyard_config VALUES
  (1, 'alice', 'git@example.com:shop.git', 'ry/alice');
REPLACE INTO reindex_jobs VALUES
  ('be-813e8', 'def', 'api', 'pending', '2026-12-25 12:33:19');
REPLACE INTO runs VALUES
  ('run-555c89a1be', 5, 'be-813e8', 'eng-e7407b8472', 'api', 'developer', 'implement', 'claude', 'opus', 'completed', '', NULL, 'one', 900, 0, 0, 0.25, 0, 0, 0.25, 0, 1, 1, '', '2026-01-02', '2026-12-25 12:33:19', '2026-12-25 12:33:19'),
  ('run-7b2e999f4b', 19, 'be-77ce2', 'eng-e7407b8472', 'api', 'developer', 'implement', 'claude', 'opus', 'unfinished', '', NULL, 'two', 0, 0, 0, NULL, 0, 0, 0, 0, 1, 1, '', '2026-01-02', '2026-12-25 12:33:19', '2026-12-25 12:33:19');
REPLACE INTO tallies VALUES
  ('api', 'blocked', 1),
  ('api', 'claimed', 0),
  ('api', 'done', 1),
  ('api', 'in_progress', 0),
  ('api', 'merging', 1),
  ('api', 'open', 1),
  ('api', 'ready', 0),
  ('api', 'review', 0);
REPLACE INTO tracks VALUES
  ('api', 'go', '["**"]', 3, 0);
REPLACE INTO yard VALUES
  (1, 1, 5355434883800480127, 31, '', '', '', '', '', 0, 0, 0, NULL, 0, '', 0, 0, '', '', 0);
