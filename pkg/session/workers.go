package session

type worker struct{}
