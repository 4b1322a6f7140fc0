/** What an edit of the startup script does to a slice. A rewritten support block is no edit. */
import type { ComputeInstanceTemplate } from '@cdktf/provider-google/lib/compute-instance-template';
import { Fn, TerraformLocal, Token } from 'cdktf';
import type { Construct } from 'constructs';
import { SUPPORT_BEGINS, SUPPORT_ENDS, withoutSupport } from '../contract/support-block';
import type { StartupScript } from '../surroundings/startup/startup-script';
import { expressionOver } from '../terraform/expressions';
import { mergeLifecycle } from '../terraform/lifecycle';
import { literal } from '../terraform/literal';
import { RawBlocks } from '../terraform/raw-blocks';
import { replacementOf } from '../terraform/references';
import { addressOf } from '../terraform/stack-index';
import { TerraformData } from '../terraform/terraform-data';
import { isKnown } from '../terraform/tokens';
import type { ResolvedSlice } from './resolve-slice';
import type { TpuSliceProps } from './slice-props';

const KEY = 'startup-script';

/** The part of the script whose change replaces the slice. In a map that is a token, that is the whole map. */
export function scriptThatReplaces({ props, metadata }: ResolvedSlice): unknown {
  if (!props.replaceOnScriptChange) return undefined;
  if (isKnown(metadata)) return metadata[KEY] && withoutSupport(metadata[KEY]);
  return metadata && hasSupport(props)
    ? Token.asAny(Fn.merge([metadata, { [KEY]: stepsOf(Fn.lookup(metadata, KEY)) }]))
    : metadata;
}

export function hasSupport({ startupScript }: TpuSliceProps): boolean {
  return (startupScript as StartupScript | undefined)?.text.includes(SUPPORT_BEGINS) ?? false;
}

export const IGNORED_SCRIPT = `metadata["${KEY}"]`;

const SUPPORT_PATTERN = JSON.stringify(`/(?s)${SUPPORT_BEGINS}.*?${SUPPORT_ENDS}/`);
const stepsIn = (operand: string): string => `replace(${operand}, ${SUPPORT_PATTERN}, "")`;
const stepsOf = (script: unknown): string => expressionOver(Token.asString(script), stepsIn);

/** A template cannot change, and a new one replaces the group. So it keeps its script, unless the user asked otherwise. */
export function keepTemplateScript(
  scope: Construct,
  slice: ResolvedSlice,
  template: ComputeInstanceTemplate,
): void {
  const { props, metadata = {} } = slice;
  if (props.replaceOnScriptChange && !hasSupport(props)) return;
  const triggersReplace = { script: scriptThatReplaces(slice) };
  const trigger = props.replaceOnScriptChange && new TerraformData(scope, 'Script', triggersReplace);
  template.lifecycle = mergeLifecycle(template.lifecycle, {
    ignoreChanges: [IGNORED_SCRIPT],
    replaceTriggeredBy: trigger ? [replacementOf(trigger)] : [],
  });

  const wanted = new TerraformLocal(
    template,
    'Script',
    isKnown(metadata) ? withoutSupport(metadata[KEY] ?? '') : Fn.lookup(metadata, KEY, ''),
  );
  new RawBlocks(template, 'ScriptCheck', () => {
    const [has, wants] = [
      `try(${addressOf(template)}.${IGNORED_SCRIPT}, "")`,
      `local.${wanted.friendlyUniqueId}`,
    ];
    const message = `${literal(scope.node.path)}: the slice keeps the startup script that it was made with. To replace it for the new one, apply with -replace=${addressOf(template)}.`;
    const assert = { condition: `\${${stepsIn(has)} == ${stepsIn(wants)}}`, error_message: message };
    return { check: { [wanted.friendlyUniqueId]: { assert } } };
  });
}
