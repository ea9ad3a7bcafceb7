apiVersion: v2
name: whosent
description: The audit log for AI agents, as several servers on one PostgreSQL database
type: application
version: 0.1.0
appVersion: 0.1.0
