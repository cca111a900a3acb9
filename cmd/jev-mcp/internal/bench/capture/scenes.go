package main

import "github.com/jev-mcp/jev-mcp/pkg/action"

// scene is a state of a page, and the goals to ask there.
type scene struct {
	site *site
	path string
	// given is done before the run starts. picks are the run's own first steps,
	// which its history shows: parts of an option's "ID: label", with | between.
	given []action.Action
	picks []string
	// text is what any pick that types will type.
	text  string
	goals []goal
}

// goal says how the page tells the right answer. One of the last four is set.
type goal struct {
	name, text string
	// link is a path on the site: every link to it is right.
	link string
	// makes is a check that fails now: every option that makes it pass is right.
	makes string
	// met is a check that passes now: done is right.
	met string
	// lacks is a word that is nowhere on the page: giving up is right.
	lacks string
}

func addTodos(titles ...string) (plan []action.Action) {
	for _, title := range titles {
		plan = append(plan, action.Action{Type: action.Type, Target: "What needs to be done?", Text: &title, Submit: true})
	}
	return plan
}

var threeTodos = addTodos("Buy milk", "Walk the dog", "Pay rent")

var scenes = []scene{
	{site: python, path: "index.html", goals: []goal{
		{name: "library", text: "Open the Library Reference", link: "library/index.html"},
		{name: "beginner", text: "I have never programmed in Python: open the introductory lessons", link: "tutorial/index.html"},
		{name: "terms", text: "Find where the documentation defines its jargon", link: "glossary.html"},
		{name: "changes", text: "See what changed since Python 3.10", link: "whatsnew/3.11.html"},
		{name: "defect", text: "Find out how to tell the developers about a defect", link: "bugs.html"},
		{name: "grammar", text: "Open the manual that specifies the syntax", link: "reference/index.html"},
		{name: "front-page", text: "Open the front page of the Python documentation", met: "text-contains:Parts of the documentation"},
		{name: "billing", text: "Open the billing page of my account on this site", lacks: "billing"},
	}},
	{site: python, path: "index.html", picks: []string{`"Python HOWTOs"`}, goals: []goal{
		{name: "sorting", text: "Open the HOWTO about sorting", link: "howto/sorting.html"},
		{name: "patterns", text: "Open the HOWTO that teaches matching text with patterns", link: "howto/regex.html"},
		{name: "arguments", text: "Open the HOWTO on parsing command-line options", link: "howto/argparse.html"},
		{name: "encodings", text: "Open the HOWTO on character encodings", link: "howto/unicode.html"},
		{name: "howtos", text: "Open the list of Python HOWTOs", met: "url-contains:/howto/"},
	}},
	{site: python, path: "faq/index.html", goals: []goal{
		{name: "windows", text: "Open the FAQ about Python on Windows", link: "faq/windows.html"},
		{name: "rationale", text: "Find the answers on why the language was made the way it is", link: "faq/design.html"},
		{name: "gui", text: "Open the questions about GUI toolkits", link: "faq/gui.html"},
		{name: "faq", text: "Open the index of frequently asked questions", met: "text-contains:Python Frequently Asked Questions"},
		{name: "pizza", text: "Open the FAQ about baking pizza", lacks: "pizza"},
	}},
	{site: python, path: "library/archiving.html", goals: []goal{
		{name: "tarfile", text: "Open the documentation of the tarfile module", link: "library/tarfile.html"},
		{name: "xz", text: "Open the module that reads .xz files", link: "library/lzma.html"},
		{name: "up", text: "Go up to the contents of the whole standard library", link: "library/index.html"},
	}},
	{site: python, path: "library/index.html", goals: []goal{
		{name: "stdtypes", text: "Open Built-in Types", link: "library/stdtypes.html"},
		{name: "secrets", text: "Open the module for generating secure random numbers", link: "library/secrets.html"},
		{name: "zipimport", text: "Open the documentation of zipimport", link: "library/zipimport.html"},
	}},
	{site: python, path: "library/text.html", picks: []string{`"rlcompleter`}, goals: []goal{
		{name: "rlcompleter", text: "Open the documentation of the rlcompleter module", met: "url-contains:rlcompleter.html"},
	}},

	{site: jqueryUI, path: "checkboxradio/default.html", goals: []goal{
		{name: "paris", text: "Choose Paris as the location", makes: "selector:#radio-2:checked"},
		{name: "england", text: "Choose the location that is in England", makes: "selector:#radio-3:checked"},
		{name: "best-rated", text: "Tick the highest hotel rating", makes: "selector:#checkbox-4:checked"},
		{name: "two-queens", text: "Ask for a room with two queen beds", makes: "selector:#checkbox-nested-2:checked"},
		{name: "tokyo", text: "Choose Tokyo as the location", lacks: "Tokyo"},
		{name: "breakfast", text: "Add breakfast to the stay", lacks: "breakfast"},
	}},
	{site: jqueryUI, path: "checkboxradio/default.html", picks: []string{`"Paris"`}, goals: []goal{
		{name: "paris-chosen", text: "Choose Paris as the location", met: "selector:#radio-2:checked"},
		{name: "paris-then-stars", text: "Choose Paris and tick three stars", makes: "selector:body:has(#radio-2:checked) #checkbox-2:checked"},
	}},
	{site: jqueryUI, path: "tabs/default.html", goals: []goal{
		{name: "tab", text: "Show the Proin dolor tab", makes: "selector:#tabs-2[aria-hidden=false]"},
		{name: "last-tab", text: "Show the last tab", makes: "selector:#tabs-3[aria-hidden=false]"},
		{name: "tab-shown", text: "Show the Nunc tincidunt tab", met: "selector:#tabs-1[aria-hidden=false]"},
		{name: "no-tab", text: "Show the Pricing tab", lacks: "Pricing"},
	}},
	{site: jqueryUI, path: "accordion/default.html", goals: []goal{
		{name: "section", text: "Expand the third section", makes: "selector:h3:nth-of-type(3)[aria-expanded=true]"},
		{name: "section-open", text: "Make sure that Section 1 is expanded", met: "selector:h3:nth-of-type(1)[aria-expanded=true]"},
		{name: "no-section", text: "Expand Section 9", lacks: "Section 9"},
	}},
	{site: jqueryUI, path: "autocomplete/default.html", text: "Sc", goals: []goal{
		{name: "type-tag", text: `Type "Sc" into the tags field`, makes: "field:Tags=Sc"},
	}},
	{site: jqueryUI, path: "autocomplete/default.html", picks: []string{"TYPE_TEXT:"}, text: "Sc", goals: []goal{
		{name: "suggestion", text: `Type "Sc" and take the suggestion Scheme`, makes: "field:Tags=Scheme"},
		{name: "suggestion-reworded", text: `Type "Sc" and take the suggestion for the language of web browsers`, makes: "field:Tags=JavaScript"},
	}},
	{site: jqueryUI, path: "dialog/modal-form.html", goals: []goal{
		{name: "open-form", text: "Open the form for adding a user", makes: "selector:.ui-widget-overlay"},
		{name: "user-listed", text: "Check that John Doe is among the existing users", met: "text-contains:John Doe"},
		{name: "export", text: "Open the export settings", lacks: "export"},
	}},
	{site: jqueryUI, path: "dialog/modal-form.html", picks: []string{`"Create new user"`}, text: "jane@example.com", goals: []goal{
		{name: "email", text: `Open the form for a new user and change the email address to "jane@example.com"`, makes: "field:Email=jane@example.com"},
	}},

	{site: todoMVC, path: "vanillajs/", text: "Buy milk", goals: []goal{
		{name: "type", text: `Add the todo "Buy milk"`, makes: "field:What needs to be done?=Buy milk"},
		{name: "nothing-to-tick", text: "Tick off the existing todo about the dentist", lacks: "dentist"},
	}},
	{site: todoMVC, path: "backbone/", picks: []string{"TYPE_TEXT:"}, text: "Buy milk", goals: []goal{
		{name: "enter", text: `Add the todo "Buy milk"`, makes: "selector:#todo-list li"},
	}},
	{site: todoMVC, path: "backbone/", picks: []string{"TYPE_TEXT:", "PRESS_ENTER:"}, text: "Buy milk", goals: []goal{
		{name: "added", text: `Add the todo "Buy milk"`, met: "selector:#todo-list li"},
	}},
	{site: todoMVC, path: "backbone/", given: threeTodos, text: "Other", goals: []goal{
		{name: "edit", text: "Start renaming Walk the dog", makes: "selector:#todo-list .editing:nth-child(2)"},
	}},
	{site: todoMVC, path: "vanillajs/", given: threeTodos, text: "Other", goals: []goal{
		{name: "tick", text: "Mark Walk the dog as done", makes: "selector:#todo-list li:not(.completed):first-child + .completed"},
		{name: "tick-reworded", text: "The landlord has been paid, so tick that off", makes: "selector:#todo-list li:not(.completed) + .completed:last-child"},
		{name: "tick-all", text: "Mark every todo as done", makes: "selector:#todo-list:has(li):not(:has(li:not(.completed)))"},
		{name: "filter", text: "Show only the completed todos", makes: "url-contains:#/completed"},
		{name: "filter-reworded", text: "Hide whatever is finished", makes: "url-contains:#/active"},
		{name: "listed", text: "Make sure that Pay rent is on the list", met: "text-contains:Pay rent"},
		{name: "due-date", text: "Sort the todos by due date", lacks: "due"},
	}},
	{site: todoMVC, path: "vanillajs/", given: threeTodos, picks: []string{"checkbox|Walk the dog"}, text: "Other", goals: []goal{
		{name: "ticked", text: "Mark Walk the dog as done", met: "selector:#todo-list .completed:nth-child(2)"},
		{name: "tick-second", text: "Mark Walk the dog and Buy milk as done", makes: "selector:#todo-list .completed:first-child + .completed + li:not(.completed)"},
	}},

	// An app keeps what a take changes, so its scenes have no goal that tries every option.
	{site: django, path: "admin/shop/order/", goals: []goal{
		{name: "order", text: "Open order 52", link: "admin/shop/order/52/change/"},
		{name: "cancelled", text: "List only the orders that were called off", link: "admin/shop/order/?status__exact=cancelled"},
		{name: "new", text: "Start entering a new order", link: "admin/shop/order/add/"},
		{name: "oldest", text: "Go to the last page of the list", link: "admin/shop/order/?p=3"},
		{name: "refunds", text: "Open the list of refunds", lacks: "refund"},
	}},
	{site: django, path: "admin/shop/order/", picks: []string{`link "Paid"`}, goals: []goal{
		{name: "filtered", text: "List only the paid orders", met: "url-contains:status__exact=paid"},
	}},
	{site: wordPress, path: "wp-admin/edit.php", goals: []goal{
		{name: "edit", text: "Open the post about the slugs in the editor", link: "wp-admin/post.php?post=10&action=edit"},
		{name: "drafts", text: "List the posts that are not published yet", link: "wp-admin/edit.php?post_status=draft&post_type=post"},
		{name: "people", text: "See who has an account on this site", link: "wp-admin/users.php"},
		{name: "posts", text: "Open the list of posts", met: "text-contains:Rhubarb crumble"},
		{name: "invoices", text: "Open the shop's invoices", lacks: "invoice"},
	}},
	{site: mediaWiki, path: "index.php?title=Larkspur_Island", goals: []goal{
		{name: "authors", text: "Find out who has changed this article", link: "index.php?title=Larkspur_Island&action=history"},
		{name: "section", text: "Edit only the Transport section", link: "index.php?title=Larkspur_Island&action=edit&section=3"},
		{name: "smallest", text: "Open the article on the settlement with the fewest people", link: "index.php/Northwold"},
		{name: "length", text: "Find the page that says how long the island is", met: "text-contains:18 km long"},
	}},
	{site: mlflow, path: "#/models", picks: []string{`button "Close"`}, goals: []goal{
		{name: "model", text: "Open the registered model that predicts delays", link: "#/models/delay-predictor"},
		{name: "models", text: "Open the list of registered models", met: "text-contains:leaf-classifier"},
	}},
}
