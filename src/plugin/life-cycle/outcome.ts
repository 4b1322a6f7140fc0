export interface Notice {
  readonly summary: string;
  readonly detail: string;
}

/** What Terraform is to store and to say. Without a state, the resource does not exist. */
export interface Outcome<M> {
  readonly state?: M;
  readonly warnings?: Notice[];
  readonly error?: Notice;
}
