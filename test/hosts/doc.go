// Package hosts tests a yard that spans several hosts, which are network namespaces inside a throw-away one.
package hosts
