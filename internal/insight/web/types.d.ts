// The JSON of views.go, for the scripts in assets.

interface JobRow {
  id: string; name: string; state: string; why?: string; reused?: boolean; after?: string[]; where: string;
  start?: string; seconds: number; maps: number; reduces: number; progress: {map: number; reduce: number};
}

interface JobList { jobs: JobRow[]; earlier: number; problem?: string }

interface Job extends JobRow {
  live: boolean; output?: string; graph: JobRow[]; warnings?: string[]; findings: Finding[]; counters: CounterGroup[]; attempts: Attempt[];
  locality: {nodeLocal: number; rackLocal: number; offSwitch: number; crossRackInputBytes: number; crossRackShuffleBytes: number};
  settings: {key: string; value: string; default?: string}[];
}

interface Finding { title: string; lostSeconds: number; evidence?: string[]; advice?: string; fix?: string[]; causes?: Finding[] }

interface CounterGroup { label: string; counters: {label: string; value: number}[] }

interface Attempt {
  id: string; state: string; rack: string; host: string; worker: number; start: number; end: number;
  locality?: string; reason?: string; bytes: number; phases?: {name: string; millis: number}[];
}

interface AttemptDetail {
  input?: string[]; replicas?: string[]; why: string; waitedMillis: number; hotKeys?: {key: string; records: number; part?: boolean}[]; unheard?: boolean;
  error?: string; log?: string; counters: CounterGroup[];
}

interface Lane { rack: string; host: string; first: boolean; attempts: Attempt[] }

type Child = Node | string | number | boolean | null | undefined | {[attribute: string]: unknown} | Child[];
type Box = (colour: string, x: number, y: number, width: number, height: number) => void;
type ElementOf<S> = S extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[S] : HTMLElement;
