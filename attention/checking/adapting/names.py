"""Patterns for the names that students give things. A name says what to try; only numbers give a verdict."""

import re

STARTER = "causal_attention"  # a function of this name must take any n, d and dv, as the starter file says
ROLES = {"q": "q|quer(y|ies)", "k": "k|keys?", "v": "v|val(ue)?s?"}
MEMORY = r"context|memory|enc\w*"
SECOND_INPUT = rf"x\w*|y|z|kv|key_value\w*|{MEMORY}"
FUSED = r".*(qkv|kqv|in_proj|c_attn).*|w_?in"
MATRIX = r"w_?([qkvo]|qkv|in|query|key|value|out(put)?|proj|attn)|(q|k|v|o|qkv|out|proj)\w*_(w|weights?)"
WEIGHTS = r"c_attn|c_proj|params|weights"  # arguments that hold weights in a layout that we cannot know
OUTPUT_LAYER = r"(.*\.)?(w_?o|w_?out|(c_|o_|out_|output_)?proj(ection)?|(fc_|to_)?out(put)?)"
BIAS = r".*bias.*|b(_.*|[qkvo\d])?"
HEADS = r"(n|num|number_of|nb)?_?(q_|query_|attention_|attn_)?heads|(n|num)_?head|head_(num|count)|n_?h"
HEAD_COUNT = f"{HEADS}|h"  # `h` counts only as an argument, since an attribute called h could be anything
KV_HEADS = r"(n|num)?_?(kv|key_value)_(heads?|groups)"
HEAD_WIDTH = r"d_?(k|q|v|qk|head|key|h)|(attention_|attn_)?(head|key|k)_?(dim|size|width)|dim_?(head|k)|depth"
INPUT_WIDTH = r"(d|dim|n)_?in(put)?|(in|input)_?(dim|size|features)"
OUTPUT_WIDTH = r"(d|dim|n)_?out(put)?|(out|output)_?(dim|size|features)"
MODEL_WIDTH = r"d_?(model|embed)|(n_)?(emb|embd|embed|embedding|model)(_?(dim|size))?"
WIDTH = rf"{INPUT_WIDTH}|{MODEL_WIDTH}|d_?out|(n_)?(hidden|output|out)(_?(dim|size|features))?"
WIDTH += "|num_hiddens|units|width|dim|d|c"
LENGTH = r"(max_)?(seq|sequence|context|ctx|block)_?(len|length|size)|max_len(gth)?|n_(ctx|tokens)|n|t"
OFFSET = r".*offset|start(_pos)?|pos|position|(past|cache)_(len|length|size)|n_past"
POSITIONS = r"(token_)?positions|(position|pos)_ids|(cache|input)_pos(ition)?"
CACHE = r"(?!.*(pos|len|size)).*(cache|past|present).*|(prev|old)_?(k|v|kv|keys?|values?)|kv_state"
WINDOW = r"(sliding_|local_|attn_|attention_)?(window|win)(_?(size|len|length|width))?"
SCALE = r"(sm_|softmax_)?scal(e|ing)(_factor)?"
ROPE = r".*((?<!p)rope|rotary|freqs_cis).*"
ROTATION = r"(\w+_)?(cos|sin|cis)|cos_sin|position_embeddings"
TRAINING = r"(is_)?train(ing)?"
CAUSAL_FLAG = r"(is_|use_|apply_)?causal(_mask)?|is_decoder|autoregressive"
MASK_FLAG = r"(use|apply)_mask|(is_)?masked"
# The first part of this pattern leaves out masks of heads, of queries and of a second sentence.
MASK = r"(?!.*(head|query|value|fill|return|memory|enc|cross|context)|q_).*mask.*|(attn_)?bias"
MASK += r"|m|allowed|blocked|keep|visible|(valid_|key_)?(lens|lengths)|valid_len|(is_)?pad(ding|ded)?"
# Arguments that make no difference in evaluation.
HARMLESS = rf".*drop.*|{TRAINING}|deterministic|verbose|debug|device|dtype|seed|rngs?"
# Arrays that a layer keeps but does not learn.
TABLE = r".*(mask|cos|sin(?!gle)|freq|rope|rotary|slope|cache|past).*"
# The parts of a layer that change the scores on purpose.
EXTRAS = r".*(soft_?cap|relative|rel_(pos|bias|emb)).*|(.*_)?((q|k|qk|query|key)_?norm|norm_[qk])"


def named(pattern: str, name: str) -> bool:
    return re.fullmatch(pattern, name.strip("_"), re.IGNORECASE) is not None


def role_of(name: str) -> str | None:
    """ "q" for W_query, to_q, q_proj, wq and the like. None if the name holds none of Q, K and V, or two."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    roles = {r for r, pattern in ROLES.items() for x in words if named(f"(w|to|x)?({pattern})(w|s|proj)?", x)}
    return roles.pop() if len(roles) == 1 else None
