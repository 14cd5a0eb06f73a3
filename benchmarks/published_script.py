"""The job of `nlptutor run`, as one would write it with transformers: ALGORITHM MODEL COMMIT TEXT."""

import json
import sys

import torch
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer

algorithm, name, commit, text = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(name, revision=commit)
kind = AutoModelForMaskedLM if algorithm == "bert" else AutoModelForCausalLM
model = kind.from_pretrained(name, revision=commit, attn_implementation="eager")
given = tokenizer(text, return_tensors="pt")
ids = given.input_ids[0].tolist()
with torch.inference_mode():
    out = model(**given, output_attentions=True)
    best = out.logits[0, ids.index(tokenizer.mask_token_id) if algorithm == "bert" else -1].softmax(-1).topk(5)
    result = {
        "guesses": tokenizer.convert_ids_to_tokens(best.indices.tolist()),
        "probabilities": best.values.tolist(),
        "attention": out.attentions[0][0, 0].tolist(),
    }
    if algorithm == "gpt":
        written = model.generate(**given, max_new_tokens=10, do_sample=False)
        result["continuation"] = tokenizer.decode(written[0, len(ids) :])
print(json.dumps(result))
