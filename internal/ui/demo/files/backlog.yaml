beads:
  - {key: clock, track: lib, title: Read clock times}
  - {key: stations, track: lib, title: List the stations}
  - {key: money, track: lib, title: Format money}
  - {key: unknown, track: cli, title: Refuse unknown commands}

  # Each passes alone and they merge cleanly, but the second calls what the first renames.
  - {key: rename, track: lib, title: Rename minutes to to_minutes, blocked_by: [clock]}
  - {key: journey, track: lib, title: Time a journey, blocked_by: [clock]}

  # Both change the one line of cli/usage.txt.
  - {key: stations-command, track: cli, title: Add the stations command, blocked_by: [stations]}
  - {key: board-command, track: cli, title: Add the board command, blocked_by: [stations]}

  - {key: next, track: lib, title: Find the next train, blocked_by: [rename]}
  # This one is researched and planned first, and reviewed afterwards.
  - {key: fare, track: lib, title: Price a journey, blocked_by: [journey, money], workflow: simple}
  - {key: next-command, track: cli, title: Add the next command, blocked_by: [next, stations-command, board-command]}
  - {key: fare-command, track: cli, title: Add the fare command, blocked_by: [fare, next-command]}
