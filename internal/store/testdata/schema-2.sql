-- What schema 2 added to the yard of schema-1.sql. It never changes.
REPLACE INTO comments VALUES
  ('cmt-5e0c1d2a7b', 31, 'be-77ce2', 'web/login.js', 'old', 3, 4, 'abc', 'base', 'let a\nlet b', 'Keep these', '', '2026-12-29 08:00:00');
REPLACE INTO flaky_tests VALUES
  ('9f2c', 'api', 'shop/api', 'TestLogin', 3, '2026-12-29 08:00:00');
REPLACE INTO test_runs VALUES
  ('tst-0b1f6a9c3d', 'tree', '', 'api', '["be-813e8"]', 'failed', '2026-12-29 08:00:00', 1.5, 2, '[{"class":"shop/api","name":"TestLogin"}]', '[{"class":"shop/api","name":"TestLogin","file":"api","output":"timed out"}]');
UPDATE beads SET last_read = 'abc' WHERE id = 'be-77ce2';
UPDATE runs SET account = 'claude', fallback = 1 WHERE id = 'run-7b2e999f4b';
