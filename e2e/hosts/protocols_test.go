//go:build hosts

package hosts

import "github.com/tidwall/gjson"

// chatCompletions is OpenAI's older API, which most other providers copy.
var chatCompletions = protocol{
	read: func(body gjson.Result) request {
		r := request{results: map[string]string{}}
		for _, function := range body.Get("tools.#.function").Array() {
			r.tools = append(r.tools, toolOf("", function, "parameters"))
		}
		for _, message := range body.Get(`messages.#(role=="tool")#`).Array() {
			r.results[message.Get("tool_call_id").String()], _ = contents(message.Get("content"))
		}
		return r
	},
	events: func(answer reply) []obj {
		delta, finish := obj{"role": "assistant", "content": answer.text}, "stop"
		var calls []obj
		for i, call := range answer.calls {
			function := obj{"name": call.tool.name, "arguments": encode(call.arguments)}
			calls = append(calls, obj{"index": i, "id": call.id, "type": "function", "function": function})
		}
		if calls != nil {
			delta["tool_calls"], finish = calls, "tool_calls"
		}
		chunk := func(choice obj) obj {
			return obj{"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "scripted", "choices": []obj{choice}}
		}
		return []obj{
			chunk(obj{"index": 0, "delta": delta}),
			chunk(obj{"index": 0, "delta": obj{}, "finish_reason": finish}),
		}
	},
}

// responses is OpenAI's Responses API, as Codex speaks it.
var responses = protocol{
	read: func(body gjson.Result) request {
		r := request{results: map[string]string{}}
		// Newer models are given their tools as an item of the input.
		offered := append(body.Get("tools").Array(), body.Get(`input.#(type=="additional_tools").tools`).Array()...)
		for _, namespace := range offered {
			for _, function := range namespace.Get("tools").Array() {
				r.tools = append(r.tools, toolOf(namespace.Get("name").String(), function, "parameters"))
			}
		}
		for _, item := range body.Get(`input.#(type=="function_call_output")#`).Array() {
			r.results[item.Get("call_id").String()], _ = contents(item.Get("output"))
		}
		return r
	},
	events: func(answer reply) []obj {
		var items []obj
		for _, call := range answer.calls {
			items = append(items, obj{
				"type": "function_call", "call_id": call.id,
				"namespace": call.tool.namespace, "name": call.tool.name, "arguments": encode(call.arguments),
			})
		}
		if items == nil {
			items = []obj{{"type": "message", "role": "assistant", "content": []obj{{"type": "output_text", "text": answer.text}}}}
		}
		events := []obj{{"type": "response.created", "response": obj{"id": "resp_1"}}}
		for _, item := range items {
			events = append(events, obj{"type": "response.output_item.done", "item": item})
		}
		return append(events, obj{"type": "response.completed", "response": obj{"id": "resp_1"}})
	},
}

// generateContent is the Gemini API.
var generateContent = protocol{
	read: func(body gjson.Result) request {
		r := request{results: map[string]string{}}
		for _, function := range body.Get("tools.0.functionDeclarations").Array() {
			r.tools = append(r.tools, toolOf("", function, "parametersJsonSchema"))
		}
		for _, result := range body.Get("contents.#.parts.#.functionResponse|@flatten").Array() {
			r.results[result.Get("id").String()], _ = contents(result.Get("response"))
		}
		return r
	},
	events: func(answer reply) []obj {
		var parts []obj
		for _, call := range answer.calls {
			parts = append(parts, obj{"functionCall": obj{"id": call.id, "name": call.tool.name, "args": call.arguments}})
		}
		if parts == nil {
			parts = []obj{{"text": answer.text}}
		}
		return []obj{{"candidates": []obj{{"content": obj{"role": "model", "parts": parts}, "finishReason": "STOP"}}}}
	},
}

func toolOf(namespace string, function gjson.Result, schemaKey string) tool {
	return tool{
		namespace:   namespace,
		name:        function.Get("name").String(),
		description: function.Get("description").String(),
		parameters:  function.Get(schemaKey),
	}
}
