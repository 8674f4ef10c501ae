# Code generated from the OpenAPI document by "npm run generate:python". DO NOT EDIT.

from .._request import Spellings

EventInput: Spellings = {"final_url": ("finalUrl", {})}
Proposal: Spellings = {"claimed_authority": ("claimedAuthority", {}), "self_report": ("selfReport", {})}
ConversationPlanSteps: Spellings = {"witnessed": ("witnessed", {"is_number": ("isNumber", {})})}
ActionsPlanSteps: Spellings = {"witnessed": ("witnessed", {"is_number": ("isNumber", {})})}
Policy: Spellings = {"evidence_days": ("evidenceDays", {})}
ConversationOptions: Spellings = {"parent_reply": ("parentReply", {}), "user_tags": ("userTags", {})}
TurnsToolsOptions: Spellings = {"memory_tools": ("memoryTools", {})}
TurnsPrepareOptions: Spellings = {"memory_tools": ("memoryTools", {})}
TurnsReplyOptions: Spellings = {"memory_tools": ("memoryTools", {})}
TurnsBeginOptions: Spellings = {"memory_tools": ("memoryTools", {})}
TurnsResultOptions: Spellings = {"memory_tools": ("memoryTools", {})}
ConversationImportConversation: Spellings = {"parent_reply": ("parentReply", {}), "user_tags": ("userTags", {})}
ConversationImportSteps: Spellings = {"final_url": ("finalUrl", {})}
