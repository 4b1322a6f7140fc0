import { didYouMean } from '../../../formats/suggestions';
import { Problems } from '../../../validation/problems';
import { knownAtSynth, listOf, objectOf, refine, word } from '../../../validation/readers';
import { type Fields, mapText, mentions, valueAt } from '../fields';
import type { Escape } from '../text';
import { checkPatch } from './check-fields';
import { merged, patchFields } from './merge-patch';

/** How a patch is checked. */
export interface PatchOptions {
  /**
   * The names of fields that the cluster has and the library's schemas lack, or lack a value of, such as `workloadRef`.
   * They pass unchecked with all that is inside them, and the rest of the patch is still checked.
   * @default - every field must be in the schemas
   */
  readonly newerFields?: string[];
}

const patchOptions = objectOf<PatchOptions>({
  newerFields: listOf(refine(knownAtSynth(word), (path) => path.replace(/.*\./, ''))),
});

export const POD_TEMPLATE = 'PodTemplateSpec';

/** One construct's patches, by the type that each is for: a kind, or the template of its pods. */
export class Patches {
  private readonly all: { readonly type: string; readonly fields: Fields }[] = [];
  private containers: ReadonlySet<string>;

  constructor(containers: readonly string[]) {
    this.containers = new Set(containers);
  }

  public get isEmpty(): boolean {
    return this.all.length === 0;
  }

  /** Adds a patch for one of `types`, or throws with all that is wrong with it. Returns what was added. */
  public add(
    method: string,
    types: readonly string[],
    kind: unknown,
    given: unknown,
    options: unknown,
  ): Fields {
    const problems = Problems.root(method);
    const root = refine(
      knownAtSynth(word),
      (value, at) =>
        types.find((each) => each.toLowerCase() === value.toLowerCase()) ??
        at.refuse('INVALID_VALUE', value, didYouMean(value, types)),
    )(kind, problems.at('kind'))!;
    const { newerFields = [] } = patchOptions(options ?? {}, problems) ?? {};
    const fields = patchFields(given, problems.at('fields'))!;
    problems.throwIfRefused();
    const containers = new Set(this.containers);
    checkPatch(fields, root, { root, newerFields, containers }, problems.at('fields'));
    if (fields.kind !== undefined && fields.kind !== root)
      problems.at('fields').at('kind').refuse('INVALID_VALUE', fields.kind, `It is a ${root}. Leave it out.`);
    problems.throwIfRefused();
    this.containers = containers;
    this.all.push({ type: root, fields });
    return fields;
  }

  public applyTo(target: Fields, type: string, escape: Escape): Fields {
    return this.all
      .filter((each) => each.type === type)
      .reduce((sofar, { fields }) => merged(sofar, mapText(fields, escape)) as Fields, target);
  }

  public mention(text: string): boolean {
    return this.all.some(({ fields }) => mentions(fields, (each) => each === text));
  }

  /** Whether a patch sets or removes the field. */
  public touch(type: string, ...path: string[]): boolean {
    return this.all.some((each) => each.type === type && valueAt(each.fields, path) !== undefined);
  }
}
