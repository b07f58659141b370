/** The parts of the HTTP API that the console reads. /openapi.json has them in full. */
declare namespace Api {
  /** RFC 3339. */
  type Time = string;
  type State = "queued" | "running" | "cancelling" | "succeeded" | "failed" | "cancelled";
  type Counts = Record<string, number>;
  type List<T> = { items: T[]; next?: string };
  type Phrase = { code: string; values?: Record<string, string> };
  type Change = { by: string; at: Time; reason?: string };
  type Caller = { name: string; role: "viewer" | "operator" | "admin"; project?: string };

  interface Work {
    id: string; project: string; trigger: string; state: State; progress: number; title?: string; counts?: Counts;
    waiting?: string; waiting_phrase?: Phrase; created_at: Time; ended_at?: Time;
  }
  interface Job extends Work {
    hook: string; queue: string; attempts: number; partial: boolean; step?: string; message?: string;
    input?: unknown; result: unknown; checkpoint?: unknown; error: string | null; batch?: string;
    key?: string; priority?: number; cost?: number; due_at?: Time; started_at?: Time;
    follow_up?: { id: string; hook: string; state: State };
  }
  type Tally = Record<"total" | "queued" | "running" | "succeeded" | "failed" | "cancelled", number>;
  interface Batch extends Work, Tally {
    hooks: string[]; skipped: number; follow_ups: Tally; usage: { attempts: number; throttled: number; cost: number };
  }
  type Try = { number: number; started_at: Time; ended_at?: Time; outcome: string; error?: string };
  type Commit = { id: string; author: { name: string }; date: Time; message: string };
  type Push = { repo: string; ref: string; branch?: string; tag?: string; commits: Commit[] | null };
  interface Detail extends Job {
    tries: Try[] | null; artifacts: { name: string; size: number }[] | null;
    push?: Push; cause?: { job?: Job; batch?: Batch };
  }
  type Update = { type: "snapshot" | "change"; cursor: string; jobs: Job[]; batches: Batch[]; unknown?: string[] };

  type Selection = {
    ids?: string[]; batch?: string; project?: string; hook?: string; trigger?: string; states?: string[];
    partial?: boolean; since?: Time; until?: Time;
  };
  type Cancellation = { removed: number; stopping: number; finished: number };
  type Revival = { retried: number; cleaning_up: number; batches?: string[]; jobs?: string[] };

  type Retry = { attempts: number; base: string; multiplier: number; max: string; patience: string };
  type Hook = {
    name: string; action: string; queue: string; triggers: string[]; retry: Retry; timeout: string;
    then?: string; on_cancel?: string; on_failure?: string;
  };
  type Repo = { name: string; looked_at?: Time; error?: string };
  type Project = { name: string; timezone: string; repos: Repo[]; hooks: Hook[]; warnings?: { message: string; phrase: Phrase }[] };

  type PlanCounts = { jobs: number; skipped: number; capped: number };
  type PlanCommit = { id: string; date: Time; subject: string; skipped?: boolean };
  type PlanPart = PlanCounts & { repo: string; hook: string; commits: PlanCommit[] | null };
  type Plan = PlanCounts & { commits: number; least_seconds: number; parts: PlanPart[] | null };
  type Backfill = { plan: Plan; batch?: Batch; resumed?: string[] };

  type Spec = Partial<Record<"every" | "at" | "cron" | "timezone" | "start" | "count_from" | "missed" | "overlap", string>>;
  type ScheduleRun = {
    due_at: Time; until?: Time; outcome: string; reason?: string; reason_phrase?: Phrase;
    batch?: string; seconds?: number; overran?: boolean;
  };
  type Schedule = {
    project: string; hook: string; state: string; spec: Spec; file?: Spec;
    override?: Change; paused?: Change; next_at?: Time; error?: string; last?: ScheduleRun;
  };

  type Setting = { name: string; value: string; file: string; override?: Change };
  type Queue = {
    project: string; name: string; settings: Setting[]; queued: number; running: number; state: string;
    waiting?: string; waiting_phrase?: Phrase; opens_at?: Time; paused?: Change; gateway?: boolean;
    limit_per_second?: number; learned_per_second?: number; learned_concurrency?: number; learned?: string;
  };

  type Alert = {
    id: string; project: string; kind: string; subject: string; state: "open" | "cleared";
    message: string; phrase?: Phrase; job?: string; opened_at: Time; cleared_at?: Time;
  };
  type AuditEntry = Change & { project?: string; action: string; subject: string; detail?: string };
  type ErrorKind = { hook: string; kind: string; count: number; last_at: Time; last_job: string; last_message: string };

  type Activity = Record<"starts" | "refusals" | "errors" | "succeeded" | "failed" | "cancelled", number> & {
    run_time?: { median: number; p95: number };
  };
  type Point = Activity & { at: Time; backlog: number; running: number; limit_per_second?: number; learned_per_second?: number };
  type SettingsChange = Change & { action: string; subject: string; detail?: string };
  type Series = { project: string; name: string; total: Activity; points: Point[]; changes: SettingsChange[] };
  type Figures = { step_seconds: number; queues: Series[]; hooks: Series[]; queued: number; running: number };

  type Summary = Activity & { from: Time; to: Time; refusal_rate: number; failure_rate: number; peak_backlog: number };
  type PastChange = SettingsChange & { before: Summary; after: Summary };
  type Advice = {
    code: string; severity: "warning" | "hint"; queue?: string; hook?: string; text: string;
    figures: Record<string, number>; values?: Record<string, string>; settings?: Record<string, string>;
  };
  type QueueSheet = Queue & { retry?: Retry; figures: Summary };
  type HookSheet = Hook & { schedule?: Schedule; figures: Summary; errors: ErrorKind[] };
  type ProjectSheet = { name: string; advice: Advice[]; queues: QueueSheet[]; hooks: HookSheet[]; history: PastChange[] };
  type Sheet = { from: Time; to: Time; projects: ProjectSheet[] };
}
