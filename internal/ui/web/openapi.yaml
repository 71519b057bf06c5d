openapi: 3.0.3
info:
  title: Railyard
  version: "1"
  description: >-
    All that the dashboard does. Objects are those that `ry --json` prints, and may gain fields.
    A bead's or a run's id may be cut to a unique prefix. A body is JSON of at most 4 MB, and may
    be left out where none of its fields is required. A POST that has an `Idempotency-Key` header is carried out
    once: for 24 hours, the same request with the same key gets the first answer again.
security:
  - token: []
paths:
  /api/status:
    get:
      operationId: status
      summary: The yard at a glance
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/overview:
    get:
      operationId: overview
      summary: What needs a person, the merge queue, two weeks of figures and the last events
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Overview"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/queue:
    get:
      operationId: queue
      summary: The merge queue
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Queue"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/costs:
    get:
      operationId: costs
      summary: What runs have cost
      parameters:
        - $ref: "#/components/parameters/by"
        - $ref: "#/components/parameters/days"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Costs"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/pause:
    post:
      operationId: pause
      summary: Start no more runs and land nothing
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Paused"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/resume:
    post:
      operationId: resume
      summary: End a pause
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Paused"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/events:
    get:
      operationId: streamEvents
      summary: A `change` event for each change of the yard, from now on, whose data is an Event and whose id is its seq
      parameters:
        - $ref: "#/components/parameters/lastEventID"
        - $ref: "#/components/parameters/after"
      responses:
        "200": {description: OK, content: {text/event-stream: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/board:
    get:
      operationId: board
      summary: The first beads of each status, in columns
      parameters:
        - $ref: "#/components/parameters/track"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Column"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/graph:
    get:
      operationId: graph
      summary: The newest beads that match, older ones that have a parent or a blocker, and then the others that block or contain them
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/track"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/parent"
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Bead"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads:
    get:
      operationId: listBeads
      summary: The beads that match, newest first
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/track"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/parent"
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Bead"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: createBead
      summary: Create a bead
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [title]
              properties:
                title: {type: string}
                description: {type: string}
                acceptance: {type: string}
                design_notes: {type: string}
                track: {type: string, description: "by default the parent's, or the only one"}
                type: {$ref: "#/components/schemas/BeadType"}
                priority: {type: integer, minimum: 0, maximum: 4, default: 2}
                parent: {type: string}
                blocked_by: {type: array, items: {type: string}}
                workflow: {type: string, enum: [direct, simple, complex, auto]}
                draft: {type: boolean}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Bead"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}:
    get:
      operationId: showBead
      summary: A bead with its notes, phases, steps, documents and conversation
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/BeadDetail"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/why:
    get:
      operationId: why
      summary: Why it waits, and what would move it
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Explanation"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/links:
    get:
      operationId: links
      summary: Its dependencies, in both directions
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Link"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/children:
    get:
      operationId: children
      summary: Its children
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Bead"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/history:
    get:
      operationId: history
      summary: Its last 100 events, oldest first
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Event"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/diff:
    get:
      operationId: diff
      summary: What it landed or would land, with that of the beads below it
      parameters:
        - $ref: "#/components/parameters/id"
        - {name: since, in: query, schema: {type: string, enum: [review]}, description: only what has changed since a person last reviewed it}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Change"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/tests:
    get:
      operationId: testLog
      summary: The next 500 lines of the log of its last failed merge test
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/after"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/TestLogPage"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/steps:
    get:
      operationId: steps
      summary: Its plan as an iteration left it
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/iteration"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/documents:
    get:
      operationId: listDocuments
      summary: Every version of its documents, without their bodies
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Document"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/documents/{kind}:
    get:
      operationId: showDocument
      summary: One version of a document
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/version"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Document"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/publish:
    post:
      operationId: publish
      summary: Publish a draft and those below it
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                shown: {type: string, description: "the version of the drafts that were looked at; refused if they have changed"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Bead"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/approve:
    post:
      operationId: approve
      summary: Let a bead in review go on
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                shown: {type: string, description: the commit or document version that was looked at; refused if the bead now has another}
                unread: {type: array, items: {type: string}, description: "the ids of the unread messages and unsent comments that were seen; at the merge gate, any other has it refused"}
                ignore_unread: {type: boolean, description: approve whatever is unread or unsent}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Bead"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/reject:
    post:
      operationId: reject
      summary: Have a bead in review repeat its phase in its agent's session, with all unsent comments
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                reason: {type: string, description: needed unless there are unsent comments or unread messages}
                shown: {type: string, description: the commit or document version that was looked at; refused if the bead now has another}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Bead"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/cancel:
    post:
      operationId: cancel
      summary: Drop a bead
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                reason: {type: string}
                cascade: {type: boolean, description: cancel its dependents too}
                shown: {$ref: "#/components/schemas/Standing"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Bead"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/complete:
    post:
      operationId: complete
      summary: Finish a bead that no engine holds
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [summary]
              properties:
                summary: {type: string}
                subject: {type: string, description: "the first line of its commit's message"}
                explain: {type: string, description: "why a change that a guard holds should land"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Bead"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/retry:
    post:
      operationId: retry
      summary: Reopen a blocked bead
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                note: {type: string}
                shown: {$ref: "#/components/schemas/Standing"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Bead"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/say:
    post:
      operationId: say
      summary: Add to its conversation, or answer its question
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [text]
              properties:
                text: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/continue:
    post:
      operationId: continue
      summary: Resume its agent's session with a follow-up; for a done bead the answer is a new, linked one
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                text: {type: string, description: "needed unless there are unsent comments, which go with it"}
                shown: {$ref: "#/components/schemas/Standing"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Bead"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/redraft:
    post:
      operationId: redraft
      summary: Replace a draft's text, parent and blockers; a field that is left out is emptied
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [title]
              properties:
                title: {type: string}
                description: {type: string}
                acceptance: {type: string}
                parent: {type: string}
                blocked_by: {type: array, items: {type: string}}
                shown: {type: string, description: "the version of the drafts that were looked at; refused if they have changed"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Bead"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/beads/{id}/comments:
    get:
      operationId: listComments
      summary: Its line comments, oldest first, each with its place in the current change
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/PlacedComment"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: addComment
      summary: Comment on lines of its change; reject and continue send all unsent comments
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [path, line, text]
              properties:
                path: {type: string}
                side: {$ref: "#/components/schemas/Side"}
                line: {type: integer, minimum: 1}
                end_line: {type: integer, minimum: 1, description: by default the same as line}
                text: {type: string}
                shown: {type: string, description: the commit that was looked at; refused if the bead now has another}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Comment"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/comments/{id}/edit:
    post:
      operationId: editComment
      summary: Replace the text of an unsent comment
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [text]
              properties:
                text: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Comment"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/comments/{id}/remove:
    post:
      operationId: removeComment
      summary: Delete an unsent comment
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Comment"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/plan:
    get:
      operationId: plan
      summary: All drafts, their faults, and how this server's last request to the planner is going
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Drafts"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: startPlanner
      summary: Have the planner turn a request into drafts; the answer comes at once
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [request]
              properties:
                request: {type: string, description: at most 100 kB}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Planner"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/plan/stop:
    post:
      operationId: stopPlanner
      summary: Stop the planner; its drafts stay
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Planner"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/plan/publish:
    post:
      operationId: publishAll
      summary: Publish all drafts
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                shown: {type: string, description: "the version of the drafts that were looked at; refused if they have changed"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Bead"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/tests/{id}:
    get:
      operationId: showTestRun
      summary: A run of a suite in the merge queue, with the tests that failed
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/TestRun"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/tests/{id}/log:
    get:
      operationId: wholeTestLog
      summary: All that a test run has printed
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/runs:
    get:
      operationId: listRuns
      summary: Runs, newest first
      parameters:
        - $ref: "#/components/parameters/bead"
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Run"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/runs/{id}:
    get:
      operationId: showRun
      summary: A run with its prompt
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/runs/{id}/logs:
    get:
      operationId: logs
      summary: The next 500 lines of its log
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/after"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/LogPage"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/runs/{id}/stream:
    get:
      operationId: streamRun
      summary: A `line` event for each line of its log, whose data is a LogLine and whose id is its number, and then an `end` event with the Run
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/lastEventID"
        - $ref: "#/components/parameters/after"
      responses:
        "200": {description: OK, content: {text/event-stream: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/workspaces:
    get:
      operationId: listWorkspaces
      summary: This machine's workspaces
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Workspace"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/workspaces/clean:
    post:
      operationId: clean
      summary: Remove the workspaces that are due, or else the named ones
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                beads: {type: array, items: {type: string}}
                dry_run: {type: boolean}
                shown: {type: array, items: {type: string}, description: "the beads whose workspaces a dry run would have removed; no other is then removed"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Cleaning"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/workspaces/{id}/policy:
    post:
      operationId: setPolicy
      summary: Say when a bead's workspace may be removed
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [policy]
              properties:
                policy: {$ref: "#/components/schemas/Policy"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Workspace"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/engines:
    get:
      operationId: listEngines
      summary: Live engines, or dead ones too
      parameters:
        - $ref: "#/components/parameters/all"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Engine"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/engines/scale:
    post:
      operationId: scale
      summary: Set the number of engines; the answer has those wanted, by track
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [count]
              properties:
                count: {type: integer, minimum: 0}
                track: {type: string, description: by default they are shared among all tracks}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Counts"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/engines/{id}/restart:
    post:
      operationId: restart
      summary: Replace an engine; the answer names it
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {type: string}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/messages:
    get:
      operationId: inbox
      summary: Unread messages, or read ones too
      parameters:
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/all"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Message"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: send
      summary: Send a message
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [to, subject]
              properties:
                to: {type: string}
                subject: {type: string}
                body: {type: string}
                bead: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/messages/{id}/thread:
    get:
      operationId: thread
      summary: A message's thread
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Message"}}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/messages/{id}/reply:
    post:
      operationId: reply
      summary: Reply to a message
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [body]
              properties:
                body: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/messages/{id}/ack:
    post:
      operationId: ack
      summary: Mark a message as read
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/openapi.yaml:
    get:
      operationId: openAPI
      summary: This file
      responses:
        "200": {description: OK, content: {text/yaml: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /metrics:
    get:
      operationId: metrics
      summary: Metrics in Prometheus's text format
      responses:
        "200": {description: OK, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /healthz:
    get:
      operationId: health
      summary: Whether the server is up; it needs no token
      security: []
      responses:
        "200": {description: OK, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refusal"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "`ry web --json` prints it"}
  responses:
    Refusal:
      description: >-
        400 bad input, 401 no valid token, 403 another host or origin, 404 no such thing,
        409 not possible as things stand, 413 too large, 503 the database does not answer.
      content:
        application/json: {schema: {type: object, required: [error], properties: {error: {type: string}}}}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    kind: {name: kind, in: path, required: true, schema: {$ref: "#/components/schemas/DocumentKind"}}
    lastEventID: {name: Last-Event-ID, in: header, schema: {type: integer, minimum: 0}, description: "the last id received; it overrides after"}
    after: {name: after, in: query, schema: {type: integer, minimum: 0}, description: "the last line or event already seen"}
    q: {name: q, in: query, schema: {type: string}, description: "words, each of which must be in the title or the id"}
    track: {name: track, in: query, schema: {type: string}}
    status: {name: status, in: query, schema: {anyOf: [{$ref: "#/components/schemas/BeadStatus"}, {type: string, enum: [waiting]}]}, description: "open is waiting or ready"}
    type: {name: type, in: query, schema: {$ref: "#/components/schemas/BeadType"}}
    parent: {name: parent, in: query, schema: {type: string}}
    bead: {name: bead, in: query, schema: {type: string}}
    before: {name: before, in: query, schema: {type: string}, description: "the id of the last row already seen"}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000}, description: "by default 100, and 20 of each status on the board"}
    iteration: {name: iteration, in: query, schema: {type: integer, minimum: 0}, description: "by default the latest"}
    version: {name: version, in: query, schema: {type: integer, minimum: 0}, description: "by default the latest"}
    all: {name: all, in: query, schema: {type: boolean}}
    agent: {name: agent, in: query, schema: {type: string, default: human}, description: "whose inbox"}
    by: {name: by, in: query, schema: {type: string, enum: [bead, epic, track, role, phase, model, day], default: track}}
    days: {name: days, in: query, schema: {type: integer, minimum: 0, default: 7}, description: "how far back; 0 is all time"}
  schemas:
    BeadStatus: {type: string, enum: [draft, open, ready, claimed, in_progress, review, merging, done, blocked, cancelled]}
    BeadType: {type: string, enum: [epic, feature, task, bug, spike]}
    DocumentKind: {type: string, enum: [research, plan, review, scratchpad, qa]}
    Policy: {type: string, enum: [auto, manual, pinned]}
    Side: {type: string, enum: [new, old], default: new, description: removed lines are on the old side}
    Standing: {type: string, example: "blocked:3", description: "the bead's status and iterations as they were seen; refused if it has moved on"}
    Counts: {type: object, additionalProperties: {type: integer}}
    Bead:
      type: object
      required: [id, title, description, acceptance, design_notes, track, assignee, parent, branch, reason, phase, workflow, summary, commit, merge_commit, type, status, ready, priority, blocked_by, attempts, iterations, gate, workspace_policy, cost_usd, created_at, finished_at, findings, explanation, stacked_on, conflicts, failed_tests, unknown_runs]
      properties:
        id: {type: string}
        title: {type: string}
        description: {type: string}
        acceptance: {type: string}
        design_notes: {type: string}
        track: {type: string}
        assignee: {type: string}
        parent: {type: string}
        branch: {type: string}
        reason: {type: string}
        phase: {type: string}
        workflow: {type: string}
        summary: {type: string}
        subject: {type: string, description: "the first line of its commit's message, or empty for the title"}
        findings:
          type: array
          description: what the guards found in its change, whether they are on or not
          items:
            type: object
            required: [guard, path, message]
            properties:
              guard: {type: string, enum: [tests, files]}
              path: {type: string}
              message: {type: string}
              secret: {type: boolean}
        explanation: {type: string, description: "why it should land despite the findings"}
        stacked_on: {type: array, items: {type: string}, description: "the queued beads whose work its own is built on"}
        conflicts: {type: integer, description: "how many it has been given to resolve"}
        failed_tests: {type: array, items: {type: string}, description: "the tests that failed in its last failed merge test"}
        unknown_runs: {type: integer, description: "its runs whose cost is not known, and so is missing from cost_usd"}
        commit: {type: string}
        merge_commit: {type: string}
        type: {$ref: "#/components/schemas/BeadType"}
        status: {$ref: "#/components/schemas/BeadStatus"}
        ready: {type: boolean}
        priority: {type: integer}
        blocked_by: {type: array, items: {type: string}}
        attempts: {type: integer}
        iterations: {type: integer}
        gate: {type: string, description: "where it waits for a person: research, plan, merge, pull_request or question"}
        pull_request: {type: string, description: "its address, or empty"}
        workspace_policy: {$ref: "#/components/schemas/Policy"}
        cost_usd: {type: number, nullable: true}
        created_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time, nullable: true}
    BeadDetail:
      allOf: [{$ref: "#/components/schemas/Bead"}]
      type: object
      required: [remaining_work, completion_evidence, progress, children, route, phases, steps, documents, conversation, comments, unread, last_review]
      properties:
        remaining_work: {type: string}
        completion_evidence: {type: string}
        progress: {type: array, items: {$ref: "#/components/schemas/Note"}}
        children: {$ref: "#/components/schemas/Counts"}
        route: {type: array, items: {type: string}}
        phases: {type: array, items: {$ref: "#/components/schemas/Phase"}}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        documents: {type: array, items: {$ref: "#/components/schemas/Document"}}
        conversation: {type: array, items: {$ref: "#/components/schemas/Message"}}
        comments: {type: array, items: {$ref: "#/components/schemas/Comment"}}
        unread: {type: array, items: {$ref: "#/components/schemas/Message"}, description: "what a person has written to it and no agent has been given"}
        last_review: {type: string, description: "the commit that a person last approved or sent back"}
        failure: {$ref: "#/components/schemas/Failure"}
    Place:
      type: object
      required: [path, side, line, end_line]
      properties:
        path: {type: string}
        side: {$ref: "#/components/schemas/Side"}
        line: {type: integer}
        end_line: {type: integer}
    Comment:
      allOf: [{$ref: "#/components/schemas/Place"}]
      type: object
      required: [id, bead, commit, code, text, sent_to, created_at]
      properties:
        id: {type: string}
        bead: {type: string}
        commit: {type: string}
        code: {type: string}
        text: {type: string}
        sent_to: {type: string, description: "the bead whose agent was given it, or empty"}
        created_at: {type: string, format: date-time}
    PlacedComment:
      allOf: [{$ref: "#/components/schemas/Comment"}]
      type: object
      required: [now, outdated]
      properties:
        now: {allOf: [{$ref: "#/components/schemas/Place"}], nullable: true, description: null if the file is gone}
        outdated: {type: boolean, description: the lines have changed since}
    Drafts:
      type: object
      required: [beads, faults, version, planner]
      properties:
        beads: {type: array, items: {$ref: "#/components/schemas/Bead"}}
        faults: {type: array, items: {type: string}}
        version: {type: string}
        planner: {$ref: "#/components/schemas/Planner"}
    Planner:
      type: object
      required: [state, request, output]
      properties:
        state: {type: string, enum: [idle, running, done, failed, stopped]}
        request: {type: string}
        output: {type: string, description: the last 32 kB}
    Test:
      type: object
      required: [class, name]
      properties:
        class: {type: string}
        name: {type: string}
        file: {type: string}
        output: {type: string, description: only of one that failed}
    TestRun:
      type: object
      required: [id, tree, track, beads, result, started_at, seconds, slot, narrowed_to, failed]
      properties:
        id: {type: string}
        tree: {type: string}
        track: {type: string}
        beads: {type: array, items: {type: string}, description: empty for the base alone}
        result: {type: string, enum: [running, passed, failed, stopped]}
        started_at: {type: string, format: date-time}
        seconds: {type: number}
        slot: {type: integer}
        narrowed_to: {type: array, nullable: true, items: {$ref: "#/components/schemas/Test"}, description: the tests of a run that hunts for a culprit}
        failed: {type: array, nullable: true, items: {$ref: "#/components/schemas/Test"}}
    Note:
      type: object
      required: [note, engine, created_at]
      properties:
        note: {type: string}
        engine: {type: string}
        created_at: {type: string, format: date-time}
    Phase:
      type: object
      required: [phase, verdict, runs, started_at, ended_at]
      properties:
        phase: {type: string}
        verdict: {type: string}
        runs: {type: integer}
        started_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time, nullable: true}
    Step:
      type: object
      required: [title, id, status, owner, iteration]
      properties:
        title: {type: string}
        id: {type: integer}
        status: {type: string, enum: [pending, doing, blocked, done, failed]}
        owner: {type: string, enum: [planner, executor]}
        iteration: {type: integer}
    Plan:
      type: object
      required: [remaining_work, completion_evidence, next_action, iteration, steps]
      properties:
        remaining_work: {type: string}
        completion_evidence: {type: string}
        next_action: {type: string}
        iteration: {type: integer}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
    Document:
      type: object
      required: [bead, author, run, kind, version, iteration, created_at]
      properties:
        bead: {type: string}
        author: {type: string}
        run: {type: string}
        body: {type: string, description: Left out of lists}
        kind: {$ref: "#/components/schemas/DocumentKind"}
        version: {type: integer}
        iteration: {type: integer}
        created_at: {type: string, format: date-time}
    Change:
      type: object
      required: [patch]
      properties:
        patch: {type: string}
    Explanation:
      type: object
      required: [id, title, status, ready, reasons]
      properties:
        id: {type: string}
        title: {type: string}
        status: {$ref: "#/components/schemas/BeadStatus"}
        ready: {type: boolean}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        failure: {$ref: "#/components/schemas/Failure"}
    Failure:
      type: object
      description: Why the last attempt failed. Only a blocked bead has it
      required: [evidence, log]
      properties:
        evidence: {type: string}
        log: {type: string, description: The command that prints all of the output}
    Reason:
      type: object
      required: [message, remedy, bead]
      properties:
        message: {type: string}
        remedy: {type: string}
        bead: {type: string}
    Link:
      type: object
      required: [id, title, track, status, direction, type]
      properties:
        id: {type: string}
        title: {type: string}
        track: {type: string}
        status: {$ref: "#/components/schemas/BeadStatus"}
        direction: {type: string, enum: [blocked_by, blocks]}
        type: {type: string, enum: [blocks, relates_to]}
    Column:
      type: object
      required: [name, statuses, total, beads]
      properties:
        name: {type: string}
        statuses: {type: array, items: {$ref: "#/components/schemas/BeadStatus"}}
        total: {type: integer}
        beads: {type: array, items: {$ref: "#/components/schemas/Bead"}}
    Event:
      type: object
      required: [actor, kind, bead, detail, seq, at]
      properties:
        actor: {type: string}
        kind: {type: string}
        bead: {type: string}
        detail: {type: string}
        seq: {type: integer}
        at: {type: string, format: date-time}
    Run:
      type: object
      required: [id, bead, engine, track, role, phase, runtime, model, cause, session_id, prompt, status, exit_code, input_tokens, output_tokens, cost_usd, minutes, started_at, ended_at]
      properties:
        id: {type: string}
        bead: {type: string}
        engine: {type: string}
        track: {type: string}
        role: {type: string}
        phase: {type: string}
        runtime: {type: string}
        model: {type: string}
        cause: {type: string}
        session_id: {type: string}
        prompt: {type: string, description: empty in lists}
        status: {type: string, enum: [running, completed, unfinished, failed, stalled, interrupted, lost]}
        exit_code: {type: integer, nullable: true}
        input_tokens: {type: integer}
        output_tokens: {type: integer}
        cost_usd: {type: number, nullable: true}
        minutes: {type: number}
        started_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time, nullable: true}
    LogLine:
      type: object
      required: [run, kind, text, line, at, raw]
      properties:
        run: {type: string}
        kind: {type: string}
        text: {type: string}
        line: {type: integer}
        at: {type: string, format: date-time}
        raw: {type: string, description: empty where it equals text}
        html: {type: string, description: "only in streams: the line as the run's page shows it"}
    LogPage:
      type: object
      required: [run, lines]
      properties:
        run: {$ref: "#/components/schemas/Run"}
        lines: {type: array, items: {$ref: "#/components/schemas/LogLine"}}
    TestLogPage:
      type: object
      required: [run, lines]
      properties:
        run:
          type: object
          required: [id, track, failed]
          properties:
            id: {type: string}
            track: {type: string}
            failed:
              type: array
              description: The failed tests, if the suite names them. Only the first page has them
              items:
                type: object
                required: [class, name]
                properties: {class: {type: string}, name: {type: string}, file: {type: string}, output: {type: string}}
        lines: {type: array, items: {$ref: "#/components/schemas/LogLine"}}
    Workspace:
      type: object
      required: [bead, title, path, status, policy, bytes, last_used, due]
      properties:
        bead: {type: string}
        title: {type: string}
        path: {type: string}
        status: {$ref: "#/components/schemas/BeadStatus"}
        policy: {$ref: "#/components/schemas/Policy"}
        bytes: {type: integer}
        last_used: {type: string, format: date-time}
        due: {type: string, format: date-time, nullable: true}
    Cleaning:
      allOf: [{$ref: "#/components/schemas/Workspace"}]
      type: object
      required: [removed, skipped]
      properties:
        removed: {type: boolean}
        skipped: {type: string, description: why it stays}
        ignored: {type: array, items: {type: string}, description: "the ignored files and folders that go with it, and are saved nowhere"}
    Engine:
      type: object
      required: [id, track, bead, run, host, status, pid, started_at, last_activity]
      properties:
        id: {type: string}
        track: {type: string}
        bead: {type: string}
        run: {type: string}
        host: {type: string}
        status: {type: string, enum: [idle, working, paused, draining, stalled, dead]}
        pid: {type: integer}
        started_at: {type: string, format: date-time}
        last_activity: {type: string, format: date-time}
    Message:
      type: object
      required: [id, from, to, subject, body, bead, thread, priority, acknowledged, created_at]
      properties:
        id: {type: string}
        from: {type: string}
        to: {type: string}
        subject: {type: string}
        body: {type: string}
        bead: {type: string}
        thread: {type: string}
        priority: {type: integer}
        acknowledged: {type: boolean}
        created_at: {type: string, format: date-time}
    Alert:
      type: object
      required: [kind, message, since]
      properties:
        kind: {type: string}
        message: {type: string}
        since: {type: string, format: date-time}
    Status:
      type: object
      required: [repo, base, running, paused, engines, yardmaster, database, beads, queue, messages, alerts]
      properties:
        repo: {type: string}
        base: {type: string}
        running: {type: boolean}
        paused: {type: boolean}
        engines: {type: array, items: {$ref: "#/components/schemas/Engine"}}
        yardmaster: {type: object}
        database: {type: object}
        beads: {$ref: "#/components/schemas/Counts"}
        queue: {type: integer}
        messages: {$ref: "#/components/schemas/Counts"}
        alerts: {type: array, items: {$ref: "#/components/schemas/Alert"}}
    Paused:
      type: object
      required: [paused, running]
      properties:
        paused: {type: boolean}
        running: {type: boolean, description: a yard that is stopped stays so}
    Queue:
      type: object
      required: [testing, waiting, output, estimate_seconds]
      properties:
        slots: {type: integer}
        tests: {type: array, items: {$ref: "#/components/schemas/TestRun"}, description: "the runs under way, by slot"}
        testing: {type: array, items: {$ref: "#/components/schemas/Bead"}}
        waiting: {type: array, items: {$ref: "#/components/schemas/Bead"}}
        output: {type: array, items: {type: string}}
        estimate_seconds: {type: number, nullable: true}
    Overview:
      type: object
      required: [review, blocked, queue, days, events]
      properties:
        review: {type: array, items: {$ref: "#/components/schemas/Bead"}}
        blocked: {type: array, items: {$ref: "#/components/schemas/Bead"}}
        queue: {$ref: "#/components/schemas/Queue"}
        days: {type: array, items: {$ref: "#/components/schemas/Day"}}
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
    Day:
      type: object
      required: [date, landings, cost_usd]
      properties:
        date: {type: string}
        landings: {type: integer}
        cost_usd: {type: number}
        unknown_runs: {type: integer}
    Cost:
      type: object
      required: [key, runs, minutes, input_tokens, output_tokens, cost_usd, unknown_runs, api_equivalent]
      properties:
        key: {type: string}
        runs: {type: integer}
        minutes: {type: number}
        input_tokens: {type: integer}
        output_tokens: {type: integer}
        cost_usd: {type: number, nullable: true}
        unknown_runs: {type: integer}
        estimated_usd: {type: number}
        api_equivalent: {type: boolean}
    Costs:
      type: object
      required: [by, days, groups, total]
      properties:
        by: {type: string}
        days: {type: integer}
        groups: {type: array, items: {$ref: "#/components/schemas/Cost"}}
        total: {$ref: "#/components/schemas/Cost"}
