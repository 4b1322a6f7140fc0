import { output } from '../../contract/attributes';
import { BOOL, listOf, type Model, NUMBER, object, STRING } from '../../contract/fields';
import { COMMON_ATTRIBUTES } from '../../contract/state';
import { NODE_FIELDS } from '../../tpu-api/node';

export const NODE_ATTRIBUTES = {
  ...COMMON_ATTRIBUTES,
  ...NODE_FIELDS,
  replaceOnScriptChange: BOOL,
  // The same form as google-beta's attribute, so that one construct can refer to either.
  networkEndpoints: output(
    listOf(object({ ipAddress: STRING, port: NUMBER, accessConfig: listOf(object({ externalIp: STRING })) })),
  ),
};
export type NodeModel = Model<typeof NODE_ATTRIBUTES>;
