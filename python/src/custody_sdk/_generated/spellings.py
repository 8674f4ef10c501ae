# Generated from the OpenAPI document by "npm run generate:python". Do not edit.

from .._request import Spellings

EventInput: Spellings = {"final_url": ("finalUrl", {})}
Proposal: Spellings = {"claimed_authority": ("claimedAuthority", {}), "self_report": ("selfReport", {})}
Policy: Spellings = {"evidence_days": ("evidenceDays", {})}
ConversationOptions: Spellings = {"parent_reply": ("parentReply", {}), "user_tags": ("userTags", {})}
ConversationImportConversation: Spellings = {"parent_reply": ("parentReply", {}), "user_tags": ("userTags", {})}
ConversationImportSteps: Spellings = {"final_url": ("finalUrl", {})}
