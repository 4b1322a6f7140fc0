/** The wheel's launcher sets this for the command: the URL that pip installed it from, or nothing for an index. */
export const PIP_SOURCE_VARIABLE = 'CDKTF_GOOGLE_TPU_PIP_SOURCE';
