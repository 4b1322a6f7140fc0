import { Tokenization } from 'cdktf';
import { Problems } from '../../validation/problems';
import type { Fields } from './fields';

const REMEDY =
  'It is a copy, so a change to it is not deployed. Use patch or patchPod to change an object, and apply any further object yourself.';

const textOf = (objects: Fields[]): string =>
  JSON.stringify(objects, (_, value) => (Tokenization.isResolvable(value) ? 'token' : value));

/** The copies of its objects that a construct has given out, so that an edit of one is not lost in silence. */
export class HandedOut {
  private readonly copies: [objects: Fields[], text: string][] = [];

  constructor(private readonly path: string) {}

  /** The list of a construct that deploys itself cannot grow. */
  public add(objects: Fields[], isDeployed: boolean): Fields[] {
    this.copies.push([objects, textOf(objects)]);
    const refuse = (): void => {
      const problems = Problems.root(this.path);
      problems.at('manifests').refuse('INVALID_VALUE', 'changed', REMEDY);
      problems.throwIfRefused();
    };
    for (const method of isDeployed ? ['push', 'unshift'] : [])
      Object.defineProperty(objects, method, { value: refuse });
    return objects;
  }

  public check(problems: Problems): void {
    if (this.copies.some(([objects, text]) => textOf(objects) !== text))
      problems.warn('MANIFESTS_EDITED', 'changed', REMEDY);
  }
}
