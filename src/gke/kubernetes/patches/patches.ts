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

/** What can be patched: an object, or the template of the pods, which has no name. */
export interface Target {
  readonly kind: string;
  readonly name?: string;
}

/** The arguments of a call, as the user gave them. Without `name`, the kind alone must single out a target. */
export interface PatchCall {
  readonly kind: unknown;
  readonly name?: unknown;
  readonly fields: unknown;
  readonly options: unknown;
}

function targetOf(call: PatchCall, targets: readonly Target[], problems: Problems): Target | undefined {
  const kind = knownAtSynth(word)(call.kind, problems.at('kind'));
  const name = 'name' in call ? word(call.name, problems.at('name')) : undefined;
  if (problems.refused) return undefined;
  const ofKind = targets.filter((each) => each.kind.toLowerCase() === kind!.toLowerCase());
  const kinds = [...new Set(targets.map((each) => each.kind))];
  if (ofKind.length === 0) return problems.at('kind').refuse('INVALID_VALUE', kind, didYouMean(kind!, kinds));
  const matches = ofKind.filter((each) => each.name === (name ?? each.name));
  if (matches.length === 1) return matches[0];
  const names = ofKind.map((each) => `\`${each.name}\``).join(', ');
  const remedy = `Give patchObject the name of one ${ofKind[0].kind}: ${names}.`;
  return problems.at('name').refuse('INVALID_VALUE', name, remedy);
}

/** One construct's patches, by the type that each is for: a kind, or the template of its pods. */
export class Patches {
  private readonly all: { readonly type: string; readonly name?: string; readonly fields: Fields }[] = [];
  private containers: ReadonlySet<string>;

  constructor(containers: readonly string[]) {
    this.containers = new Set(containers);
  }

  public get isEmpty(): boolean {
    return this.all.length === 0;
  }

  /** Adds a patch for one of the targets, or throws with all that is wrong with it. Returns what was added. */
  public add(method: string, targets: readonly Target[], call: PatchCall): Fields {
    const { fields: given, options } = call;
    const problems = Problems.root(method);
    const target = targetOf(call, targets, problems);
    const { newerFields = [] } = patchOptions(options ?? {}, problems) ?? {};
    const fields = patchFields(given, problems.at('fields'))!;
    problems.throwIfRefused();
    const { kind: root, name } = target!;
    const containers = new Set(this.containers);
    checkPatch(fields, root, { root, newerFields, containers }, problems.at('fields'));
    if (fields.kind !== undefined && fields.kind !== root)
      problems.at('fields').at('kind').refuse('INVALID_VALUE', fields.kind, `It is a ${root}. Leave it out.`);
    problems.throwIfRefused();
    this.containers = containers;
    this.all.push({ type: root, name, fields });
    return fields;
  }

  public applyTo(target: Fields, type: string, escape: Escape): Fields {
    const name = valueAt(target, ['metadata', 'name']);
    return this.all
      .filter((each) => each.type === type && each.name === name)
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
