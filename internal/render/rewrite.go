package render

import (
	"strconv"
	"text/template/parse"
)

// The functions that this package itself puts in templates.
const setApartName, optionalName, braceName = "_setApart", "_optional", "_brace"

// rewrite sets apart what each action prints, and lets a field be missing
// where the template tests for it: in if and with, and before the last of or.
func rewrite(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			loosen(node.Pipe, false)
			if len(node.Pipe.Decl) == 0 {
				node.Pipe.Cmds = append(node.Pipe.Cmds, call(setApartName))
			}
		case *parse.IfNode:
			rewriteBranch(&node.BranchNode, true)
		case *parse.WithNode:
			rewriteBranch(&node.BranchNode, true)
		case *parse.RangeNode:
			rewriteBranch(&node.BranchNode, false)
		}
	}
}

func rewriteBranch(branch *parse.BranchNode, isTest bool) {
	loosen(branch.Pipe, isTest)
	rewrite(branch.List)
	rewrite(branch.ElseList)
}

func loosen(pipe *parse.PipeNode, isTest bool) {
	for _, command := range pipe.Cmds {
		function, _ := command.Args[0].(*parse.IdentifierNode)
		isOr := function != nil && function.Ident == "or"
		for i, argument := range command.Args {
			mayMiss := isTest || isOr && i < len(command.Args)-1
			switch argument := argument.(type) {
			case *parse.PipeNode:
				loosen(argument, mayMiss)
			case *parse.FieldNode:
				if mayMiss {
					command.Args[i] = lookup(&parse.DotNode{}, argument.Ident)
				}
			case *parse.VariableNode:
				if mayMiss {
					variable := &parse.VariableNode{NodeType: parse.NodeVariable, Ident: argument.Ident[:1]}
					command.Args[i] = lookup(variable, argument.Ident[1:])
				}
			}
		}
	}
}

func lookup(from parse.Node, path []string) parse.Node {
	command := call(optionalName)
	command.Args = append(command.Args, from)
	for _, name := range path {
		command.Args = append(command.Args, &parse.StringNode{NodeType: parse.NodeString, Quoted: strconv.Quote(name), Text: name})
	}
	return &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{command}}
}

func call(function string) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(function)}}
}
